import json
from random import Random

import pytest
import torch

from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.evaluation.tasks import finetuning
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example
from annualbert.analyses.evaluation.tasks.heads import Classifier, Tagger
from annualbert.analyses.evaluation.tasks.table import score_tasks
from annualbert.config.evaluation import FineTuning
from annualbert.config.schema import Runtime
from tests.analyses.inline import Inline, records
from tests.tiny import FILLER, tiny_model, tiny_year

QUICK = {"epochs": 4, "batch_size": 16, "learning_rate": 0.01, "check_steps": None}


def sentence(random, word):
    words = random.choices(FILLER, k=random.randint(2, 6))
    words.insert(random.randint(0, len(words)), word)
    return words


def own_task(folder, name, kind="classification", shuffled=False, flip_test=False):
    random, files = Random(0), {}
    for split in SPLITS:
        lines = []
        for _ in range(400 if split == "test" else 160):
            a, b = random.choices(["quark", "graph"], k=2)
            words = [a] if kind == "pairs" else sentence(random, a)
            label = str(a == b) if kind == "pairs" else b if shuffled else a
            if flip_test and split == "test":
                label = {"quark": "graph", "graph": "quark"}[label]
            row = {"text": " ".join(words), "text_b": b, "label": label}
            tagged = "".join(f"{word} {f'B-{a}' if word == a else 'O'}\n" for word in words)
            lines.append(tagged if kind == "ner" else json.dumps(row))
        files[split] = str(folder / f"{name}.{split}")
        (folder / f"{name}.{split}").write_text("\n".join(lines))
    return {"name": name, "kind": kind, **files}


def evaluated(folder, own_tasks, baselines=("a",), seeds=1):
    models = [{"name": name, "model": str(folder / name)} for name in baselines]
    for seed, name in enumerate(baselines):
        tiny_model(folder / name, seed=seed)
    settings = {"tasks": [], "seeds": seeds, "classification": QUICK, "ner": QUICK}
    context = Inline(
        folder,
        inputs={"metadata": None},
        evaluation={"own_tasks": own_tasks, "baselines": models, **settings},
    )
    rows = records(context.finish(score_tasks).tables["tasks"])
    scores = {
        (r["task"], r["model"], r["split"]): r["value"] for r in rows if r["metric"] == "micro_f1"
    }
    return scores, [cached_task.label for cached_task in context.computed]


def test_each_head_learns_what_is_there_and_shuffled_labels_give_chance(tmp_path):
    tasks = [own_task(tmp_path, kind, kind) for kind in ("classification", "pairs", "ner")]
    scores, _ = evaluated(tmp_path, [*tasks, own_task(tmp_path, "noise", shuffled=True)])
    assert min(scores[task, "a, frozen", "test"] for task in ("classification", "pairs")) > 0.9
    for model in ("a", "tf-idf"):
        assert {
            task["name"] for task in tasks if scores[task["name"], model, "test"] < 0.9
        } == set()
    for task, model in [("noise", "a"), ("noise", "tf-idf"), ("classification", "majority")]:
        assert scores[task, model, "test"] == pytest.approx(0.5, abs=0.08)


def test_the_test_labels_choose_nothing(tmp_path):
    scores, _ = evaluated(
        tmp_path, [own_task(tmp_path, "x"), own_task(tmp_path, "y", flip_test=True)]
    )
    for model in ("a", "a, frozen", "tf-idf", "majority"):
        assert scores["y", model, "dev"] == scores["x", model, "dev"]
        assert scores["y", model, "test"] == pytest.approx(1 - scores["x", model, "test"])


def test_a_new_baseline_task_or_seed_computes_only_its_own_cached_tasks(tmp_path):
    first, second = own_task(tmp_path, "first"), own_task(tmp_path, "second", "ner")
    evaluated(tmp_path, [first])
    assert evaluated(tmp_path, [first], ["a", "b"])[1] == [
        "b",
        "first, b, frozen",
        "first, b, seed 0",
    ]
    assert all("second" in label for label in evaluated(tmp_path, [first, second], ["a", "b"])[1])
    assert evaluated(tmp_path, [first], seeds=2)[1] == ["first, a, seed 1"]
    resaved = tmp_path / "first.train"
    resaved.write_bytes(resaved.read_bytes().replace(b"\n", b"\r\n"))
    assert evaluated(tmp_path, [first | {"name": "renamed"}])[1] == ["renamed"]


def test_a_data_set_meets_the_model_of_its_year_or_else_the_first(tmp_path):
    own = [own_task(tmp_path, str(year)) | {"year": year} for year in (1990, 2009)]
    models = {
        name: tiny_model(tmp_path / name, seed=i) for i, name in enumerate(["2008", "2009", "2010"])
    }
    settings = {
        "models": "M_t",
        "baselines": [],
        "tasks": ["arxiv_major"],
        "own_tasks": own,
        "seeds": 1,
    }
    evaluation = {**settings, "classification": {"epochs": 1, "batch_size": 64}}
    context = Inline(
        tmp_path,
        {2008: tiny_year(tmp_path / "corpus", 2008)},
        models,
        years={"last": 2010},
        evaluation=evaluation,
    )
    found = context.finish(score_tasks)
    assert found.notes == [
        "On 1990, M_t is M_2008: the first model, which has read past the task's 1990."
    ]
    rows = records(found.tables["tasks"])
    used = {row["task"]: row["checkpoint"] for row in rows if row["model"] == "M_t"}
    assert used == {"arxiv_major": "M_2010", "1990": "M_2008", "2009": "M_2009"}


def test_a_step_in_parts_has_the_gradient_of_the_padded_batch(tmp_path):
    examples = [Example([" ".join(FILLER[:n] * 3)], str(n % 2)) for n in range(1, 9)]
    model = Classifier(tiny_model(tmp_path), examples, 512).eval()
    items = model.items(examples)
    finetuning.backward(model, items)
    in_parts = [weights.grad.clone() for weights in model.parameters()]
    model.zero_grad()
    targets = torch.tensor([item.targets[0] for item in items])
    torch.nn.functional.cross_entropy(model(items), targets).backward()
    for ours, whole in zip(in_parts, model.parameters(), strict=True):
        assert torch.allclose(ours, whole.grad, atol=1e-6)


def test_the_model_is_left_as_it_was_at_its_best_on_dev(tmp_path):
    train = [Example([word], word) for word in ("quark", "graph")] * 8
    contrary = [Example(["quark"], "graph"), Example(["graph"], "quark"), Example(["we"], "graph")]
    torch.manual_seed(0)
    model = Classifier(tiny_model(tmp_path), train, 32)
    best = finetuning.fine_tune(
        model,
        train,
        contrary,
        FineTuning(epochs=30, learning_rate=0.003, check_steps=1),
        0,
        TaskContext(tmp_path, tmp_path / "resume"),
    )
    assert best["step"] < 30
    assert model.scores(contrary, finetuning.predict(model, model.items(contrary))) == best["dev"]


def test_a_sentence_longer_than_the_model_has_every_word_tagged(tmp_path):
    example = Example([*FILLER * 7, "quark", "\u200b"], spans=[(70, 71, "X")])
    model = Tagger(tiny_model(tmp_path), [example], 512)
    (item,) = model.items([example])
    assert item.length == 32 and len(finetuning.predict(model, [item])[0]) == 72
    row, position = item.reads[70]
    assert model.tokenizer.decode([item.rows[row][position]]) == "quark"


def test_interrupted_fine_tuning_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    train, steps = [Example([word], word) for word in ("quark", "graph", "neuron")] * 4, []
    folder, backward = tiny_model(tmp_path / "model"), finetuning.backward
    settings = FineTuning(epochs=3, batch_size=4, learning_rate=0.003, check_steps=2)

    def tuned(resume, killed_at=None):
        def counted(*arguments):
            steps.append(resume)
            if steps.count(resume) == killed_at:
                raise KeyboardInterrupt
            backward(*arguments)

        monkeypatch.setattr(finetuning, "backward", counted)
        torch.manual_seed(0)
        model = Classifier(folder, train, 32)
        context = TaskContext(tmp_path, tmp_path / resume, runtime=Runtime(checkpoint_minutes=1e-9))
        return finetuning.fine_tune(model, train, train, settings, 0, context), model.state_dict()

    best, weights = tuned("unbroken")
    with pytest.raises(KeyboardInterrupt):
        tuned("broken", killed_at=4)
    resumed_best, resumed = tuned("broken")
    assert resumed_best == best and all(
        torch.equal(weights[name], resumed[name]) for name in weights
    )
    assert (steps.count("unbroken"), steps.count("broken")) == (9, 10)
