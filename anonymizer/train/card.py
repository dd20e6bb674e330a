"""Writes a trained or merged model's card. It says only what the manifest says: one place to check for leaks."""

from typing import Any

from anonymizer.train.settings import EVERY_LABEL

CARD = "README.md"
_CAUTION = """Detection is statistical, and text unlike the training documents will be read worse. Measure this
model with `anonymizer evaluate` before you rely on it."""


def _swapping(real: list[str]) -> str:
    if real == [EVERY_LABEL]:
        return "Identifiers were NOT swapped for surrogates: the model read the real values."
    exception = f", except those labelled {', '.join(real)}" if real else ""
    return (
        f"Labelled identifiers were swapped for surrogates before training{exception}. "
        "The rest of the text was read as it stands, with any identifier that the labels overlook."
    )


def _guarantee(privacy: dict[str, Any] | None) -> list[str]:
    if privacy is None:
        return [
            "It was trained without differential privacy and may remember parts of its training text.",
            "Guard it as you guard those documents.",
        ]
    return [
        f"It was trained with DP-SGD at **epsilon {privacy['epsilon']:g}, delta {privacy['delta']:g}**.",
        f"The unit protected is **{privacy['unit']}** with its labels, added to the data or removed from it.",
        "A person who appears in several documents is protected less, and so is a document that was given twice.",
        "The guarantee covers this run alone: not the base model's data, nor other runs on the same documents.",
        "",
        f"Each of {privacy['steps']} steps took each document with chance {privacy['sample_rate']:g},",
        f"clipped its gradient to norm {privacy['clip_norm']:g}, and added Gaussian noise with multiplier",
        f"{privacy['noise_multiplier']:g}. Accounting: {privacy['accountant']}.",
    ]


def _results(data: dict[str, Any] | None) -> list[str]:
    if data is None:
        return ["None are recorded here, and the threshold is fixed, since both would come from the data."]

    def shown(share: float | None) -> str:
        return "-" if share is None else f"{share:.3f}"

    return [
        f"Trained on {data['trained_on']:,} documents and scored on {data['held_out']:,} others, rules included.",
        "The threshold was picked on those too, so the figures are a little high.",
        "",
        "| | Recall | Precision |",
        "|---|---|---|",
        *(
            f"| {when.title()} | {shown(data[when]['recall'])} | {shown(data[when]['precision'])} |"
            for when in ("before", "after")
        ),
    ]


def _opening(description: dict[str, Any], making: dict[str, Any], flags: str) -> list[str]:
    return [
        f"# {description['name']}",
        "",
        f"Finds identifiers in text. Use it with `anonymizer run {flags}`.",
        _CAUTION,
        "",
        "| | |",
        "|---|---|",
        f"| Version | {description['version']} |",
        f"| Made with | anonymizer {making['release']} |",
        f"| Base, whose licence applies | {making['base']} |",
        f"| Language | {description['language'] or 'several'} |",
        f"| Labels | {', '.join(description['labels'])} |",
        f"| Threshold | {description['threshold']} |",
    ]


def card(description: dict[str, Any]) -> str:
    training = description["training"]
    lines = [
        *_opening(description, training, f"--model FOLDER --locale {training['locale']}"),
        f"| Epochs, learning rate | {training['epochs']}, {training['learning_rate']:g} |",
        f"| Made-up canaries planted | {'yes' if training['canaries'] else 'no'} |",
        "",
        "## Privacy",
        "",
        _swapping(training["real_values"]),
        "The vocabulary is the base's, with no word added.",
        "",
        *_guarantee(description.get("privacy")),
        "",
        "## Results",
        "",
        *_results(description.get("results")),
    ]
    return "\n".join(lines) + "\n"


def spent(privacy: dict[str, float] | None) -> str:
    return f"epsilon {privacy['epsilon']:g}, delta {privacy['delta']:g}" if privacy else "no guarantee"


def _site_row(site: dict[str, Any]) -> str:
    name = site["name"] + (f" (each of {site['sites']} sites)" if site["sites"] > 1 else "")
    answers = ("yes" if site[question] else "no" for question in ("real_values", "canaries"))
    return f"| {name} | {site['rounds']} | {spent(site['privacy'])} | {' | '.join(answers)} |"


def merged_card(description: dict[str, Any]) -> str:
    merging, rounds = description["merging"], description["rounds"]
    lines = [
        *_opening(description, merging, "--model FOLDER"),
        f"| Sites in each round | {', '.join(str(len(merge['sites'])) for merge in rounds)} |",
        f"| Rounds under masks | {sum(bool(merge['masked']) for merge in rounds)} of {len(rounds)} |",
        "",
        "## Privacy",
        "",
        "This is a weighted mean of the sites' models. **Averaging is not privacy**: the model may remember the",
        "text of any site that has no guarantee below. Masks hide a site's model from whoever merges, and no more.",
        "All the other sites together can work it out from the mean, so of two sites each has the other's.",
        "",
        "| Site | Rounds | Over all those rounds | Read real identifiers | Planted canaries |",
        "|---|---|---|---|---|",
        *map(_site_row, merging["sites"]),
        "",
        f"For any site, even one that changed its name between rounds: **{spent(merging['privacy'])}**.",
        "The unit is one document with its labels, held by one site. The rounds are composed by Rényi DP, from",
        "the noise that each site reports. Not covered: the first base's data, and any training outside these",
        "rounds, such as a round that was given up after its files were sent.",
        "",
        "## Results",
        "",
        "None, since whoever merges has no documents. The threshold is fixed; each site should measure its own.",
    ]
    return "\n".join(lines) + "\n"
