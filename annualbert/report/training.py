"""The loss of each model while it trained, and afterwards on held-out papers."""

from typing import Any

from annualbert.layout import ONE_TIME
from annualbert.report.section import COLOURS, Facts, Figure, Section, Table, chart


def training_section(facts: Facts) -> Section:
    absent = [f"M_{name}" for name in facts.prepared.tokens if name not in facts.models]
    note = f" Not trained yet: {', '.join(absent)}; `snakemake` trains them." if absent else ""
    if not facts.models:
        return Section("Training", note.strip())

    figures: list[Figure] = []
    chain = {name: model for name, model in facts.models.items() if name != ONE_TIME}
    if chain:
        caption = "Training loss along the chain. The colour changes with each year."
        with chart(figures, caption, "steps since the start", "loss (nats)") as axes:
            start = 0
            for index, model in enumerate(chain.values()):
                steps, losses = zip(*model["loss_curve"], strict=True)
                axes.plot([start + step for step in steps], losses, c=COLOURS[index % 2], lw=1)
                start += model["steps"]
    if scored := {int(n): m["heldout_loss"] for n, m in chain.items() if m["heldout_loss"]}:
        caption = "Loss at [MASK] on each model's own held-out papers."
        with chart(figures, caption, "model", "loss (nats)") as axes:
            axes.plot(list(scored), list(scored.values()), marker="o")
    if ONE_TIME in facts.models:
        caption = "Training loss of M_all, which sees all years shuffled."
        with chart(figures, caption, "step", "loss (nats)") as axes:
            axes.plot(*zip(*facts.models[ONE_TIME]["loss_curve"], strict=True), lw=1)

    header = [
        "model",
        "tokens",
        "steps",
        "held-out loss",
        "tokens/s a device",
        "device",
        "fingerprint",
    ]
    rows = [_row(name, model) for name, model in facts.models.items()]
    if changed := [f"M_{name}" for name in facts.models if _heldout_changed(name, facts)]:
        note += f" Held-out papers have changed since these were scored: {', '.join(changed)}."
    return Section(
        "Training",
        "Each year starts from the weights of the year before. Held-out losses of different years "
        f"are on different papers and word lists, so they do not rank the models.{note}",
        figures,
        [Table("Each model's provenance.json has the full record.", header, rows)],
    )


def _heldout_changed(name: str, facts: Facts) -> bool:
    scored = [file["digest"] for file in facts.models[name]["job"]["heldout"]]
    return scored != [pack["heldout"]["digest"] for pack in facts.prepared.tokens[name]]


def _row(name: str, model: dict[str, Any]) -> list[object]:
    return [
        f"M_{name}",
        model["tokens"],
        model["steps"],
        "none held out" if model["heldout_loss"] is None else f"{model['heldout_loss']:.3f}",
        round(model["tokens"] * model["recipe"]["epochs"] / max(model["device_seconds"], 1e-3)),
        f"{model['devices']} × {model['device']}",
        model["fingerprint"][:12],
    ]
