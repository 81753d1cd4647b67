"""Small models of other people's architectures, each with a tokenizer of its own kind."""

from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)
from transformers import (
    BertForMaskedLM,
    DistilBertForMaskedLM,
    ModernBertForMaskedLM,
    PreTrainedTokenizerFast,
    RobertaForMaskedLM,
    XLMRobertaForMaskedLM,
)

from annualbert.analyses.encoders.starting_model import fetch
from annualbert.chain.jobs import recipe_for
from annualbert.config.loading import parse_config
from annualbert.storage.store import Store
from annualbert.training.job import Job
from annualbert.training.launch_spec import LaunchSpec
from annualbert.training.start import MODEL, Start
from annualbert.vocabulary.tokenizer import load_for_corpus
from tests.tiny import random_weights
from tests.training.toy import token_file

TEXT = (
    "We study the field of a graph in detail. On the star, the model is bound by a wave; "
    "the proof spins a network (phase) of topics. Unbelievably, spinning networks prove it."
)
KINDS = ["bert", "distilbert", "roberta", "modernbert"]
REAL = ["google-bert/bert-base-uncased", "distilbert/distilbert-base-uncased"]
REAL.append("FacebookAI/roberta-base")


def _tokenizer(byte_level):
    """The special tokens have other ids than ours, and rarer words are split."""
    if byte_level:
        names = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
        tokenizer, alphabet = Tokenizer(models.BPE()), pre_tokenizers.ByteLevel.alphabet()
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        options = {"vocab_size": 310, "initial_alphabet": alphabet, "show_progress": False}
        trainer = trainers.BpeTrainer(special_tokens=[*names.values()], **options)
        tokenizer.train_from_iterator([TEXT], trainer)
        tokenizer.post_processor = processors.RobertaProcessing(
            ("</s>", 2), ("<s>", 0), True, False
        )
    else:
        names = {role: f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
        letters = "abcdefghijklmnopqrstuvwxyz0123456789"
        words = ["we", "study", "the", "field", "graph", "star", "net", "##work", "spin", "topic"]
        entries = [*names.values(), *words, *letters, *(f"##{c}" for c in letters), *".,;()"]
        ids = {entry: index for index, entry in enumerate(entries)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.decoder = normalizers.BertNormalizer(), decoders.WordPiece()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.enable_truncation(8)  # as some are saved
    roles = {f"{role}_token": name for role, name in names.items()}
    inputs = ["input_ids", "attention_mask"]
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_input_names=inputs, **roles)


def tiny_start(folder, kind, seed=0):
    tokenizer = _tokenizer(kind not in ("bert", "distilbert"))
    ids = {"pad_token_id": tokenizer.pad_token_id}
    ends = dict(zip(("bos_token_id", "eos_token_id"), tokenizer("").input_ids, strict=True))
    architecture, sizes = {
        "bert": (BertForMaskedLM, {"intermediate_size": 64}),
        "distilbert": (DistilBertForMaskedLM, {"hidden_dim": 64}),
        "roberta": (RobertaForMaskedLM, {"intermediate_size": 64, "type_vocab_size": 1}),
        "xlm-roberta": (XLMRobertaForMaskedLM, {}),
        "modernbert": (
            ModernBertForMaskedLM,
            {"local_attention": 8, "cls_token_id": 0, "sep_token_id": 2, **ends},
        ),
    }[kind]
    sizes |= {"num_hidden_layers": 2, "max_position_embeddings": 130, **ids}
    random_weights(folder, len(tokenizer), seed, architecture, **sizes)
    tokenizer.save_pretrained(folder)
    return folder


def continuing(folder, model, dropout=0.0, copies=12, **runtime):
    """A job that continues `model` on some text, in a store of its own."""
    training = {"start": {"model": str(model), "cutoff": 2008}, "batch_size": 3}
    config = parse_config({"model": {"max_length": 24, "dropout": dropout}, "training": training})
    store, setting = Store(folder), config.training.start
    fetch(setting, [2008], store / "start")
    start = Start.load(store, "start", setting, [2008])
    ids = load_for_corpus(start.folder(store)).encode(TEXT).ids[1:]
    job = Job(
        name="2008",
        start=start,
        recipe=recipe_for(config, "base", copies * len(ids), start=start),
        tokenizer=f"start/{MODEL}",
        vocabulary="",
        vocabulary_size=start.vocabulary_size,
        train=[token_file(store, "train.bin", ids * copies)],
        heldout=[token_file(store, "heldout.bin", ids * 3)],
    )
    return LaunchSpec(store=store, job=job, runtime=runtime)
