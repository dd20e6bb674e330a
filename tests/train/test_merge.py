import json
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from anonymizer.cli.app import invoke
from anonymizer.core.keys import Key
from anonymizer.train.sites import public_key, read_sites

RELEASED = Path(__file__).parents[1] / "release" / "version_1" / "model"
SAMPLE = Path(__file__).parents[2] / "sample_data" / "training" / "handovers.jsonl"
SITES = ("north", "south", "west")
MASKED = [f"{site}.masked" for site in SITES]
KEYS = {site: Key(bytes([number]) * 32) for number, site in enumerate((*SITES, "east"))}


@pytest.fixture(scope="module")
def trained(torch, tmp_path_factory):
    """Three sites' models, from a folder of the released format. Each site meets the new labels in its own order."""
    folder = tmp_path_factory.mktemp("sites")
    for number, site in enumerate(SITES):
        records = [json.loads(line) for line in SAMPLE.read_text().splitlines()[number * 4 :][:16]]
        for index, label in enumerate(("WARD", "BADGE"), number):
            records[index % 2]["spans"][0]["label"] = label
        gold = folder / f"{site}.jsonl"
        gold.write_text("\n".join(map(json.dumps, records)))
        command = "train", gold, "-o", folder / site, "--base", RELEASED, "--name", site, "--epochs", 1
        assert invoke([*map(str, command), "--real", "all"]) == 0
    return folder


@pytest.fixture
def sites(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    for site, key in KEYS.items():
        key.write(tmp_path / f"{site}.key")
    (tmp_path / "sites.txt").write_text("\n".join(public_key(KEYS[site]) for site in SITES))
    (tmp_path / "four.txt").write_text("\n".join(map(public_key, KEYS.values())))


@pytest.fixture
def mask(cli, sites):
    def run(site, *more, model=None, round="1", listed="sites.txt"):
        flags = "--sites", listed, "--round", round, "--key-file", f"{site}.key", "--overwrite"
        return cli("merge", model or site, "-o", f"{site}.masked", *flags, *more)

    return run


def floats(folder):
    from safetensors.numpy import load_file

    return load_file(Path(folder, "floats.safetensors"))


def manifest(folder):
    return json.loads(Path(folder, "model.json").read_text())


def edit(folder, **changes):
    Path(folder, "model.json").write_text(json.dumps(manifest(folder) | changes))


def refused(result, cause):
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("weights", [(), (0.01, 0.5, 0.49), (1_000_000, 1_000_000, 3)])
def test_the_merged_floats_are_the_weighted_mean(cli, sites, weights):
    assert cli("merge", *SITES, "-o", "out", *(f"--weight={weight}" for weight in weights)).status == 0
    own = [floats(site) for site in SITES]
    assert np.abs(own[0]["front_head.weight"] - own[1]["front_head.weight"]).max() > 1e-4
    for name, merged in floats("out").items():
        mean = np.average([site[name].astype(float) for site in own], axis=0, weights=weights or None)
        np.testing.assert_allclose(merged, mean, rtol=2e-7, atol=1e-8)


def test_the_next_round_starts_from_the_floats(cli, sites):
    from anonymizer.train.base import from_folder

    assert "with two sites" in cli("merge", "north", "south", "-o", "first").stderr
    assert cli("run", "--model", "first", stdin="Call 202-555-0143.").stdout == "Call [PHONE_NUMBER_1]."
    assert manifest("first")["threshold"] == 0.05
    start = from_folder(Path("first")).state_dict()
    assert all(np.array_equal(start[name], value) for name, value in floats("first").items())
    command = (
        "west.jsonl",
        "-o",
        "later",
        "--base",
        "first",
        "--epochs",
        1,
        "--real",
        "all",
        "--name",
        "north",
    )
    assert cli("train", *command).status == 0
    refused(
        cli("merge", "south", "later", "-o", "out"), "MODEL 2: compared with MODEL 1, it was trained from"
    )
    refused(cli("merge", "first", "later", "-o", "out"), "MODEL 1: it is a merged or bundled model")
    edit("south", **{key: manifest("later")[key] for key in ("training", "rounds")})
    assert cli("merge", "south", "later", "-o", "second").status == 0
    assert "| north | 2 | no guarantee | yes | no |" in Path("second/README.md").read_text()


def test_the_masked_sum_is_the_plain_one(cli, mask):
    for site, weight in zip(SITES, (120, 7, 0.5), strict=True):
        assert mask(site, "--weight", weight).status == 0
    assert cli("merge", *MASKED[::-1], "-o", "secure").status == 0
    assert cli("merge", *SITES, "-o", "plain", "--weight=120", "--weight=7", "--weight=0.5").status == 0
    for name in ("floats.safetensors", "front.onnx", "back.onnx", "tokenizer.json", "lexicon.npz"):
        assert Path("secure", name).read_bytes() == Path("plain", name).read_bytes()


def test_a_masked_file_shows_nothing_of_the_documents(mask):
    from anonymizer.train.base import from_folder

    for site in SITES:
        assert mask(site).status == 0
    north, south, _ = (dict(np.load(name)) for name in MASKED)
    headers = [json.loads(file.pop("header").tobytes()) for file in (north, south)]
    for header in headers:
        del header["site"]["name"], header["envelope"]["sender"]
    assert headers[0] == headers[1]
    assert set(headers[0]["site"]) == {"language", "base", "real_values", "canaries", "privacy"}
    base = from_folder(RELEASED).state_dict()
    for name in ("pieces.weight", "positions.weight"):
        np.testing.assert_allclose(north.pop(name), base[name], rtol=1e-6)
    for name in ("tokenizer.json", "lexicon.npz"):
        assert north.pop(name).tobytes() == (RELEASED / name).read_bytes()
    # Unmasked, the top byte of every number would be 0 or 255. So would that of a sum which lacks a site.
    for arrays in (north.values(), [values + south[name] for name, values in north.items()]):
        values = np.concatenate([array.ravel() for array in arrays])
        assert len(set(values)) == len(values)
        assert np.unpackbits(values.view(np.uint8)).reshape(-1, 64).mean(0) == pytest.approx(0.5, abs=0.02)


def test_each_round_has_masks_of_its_own(mask):
    assert mask("north").status == 0
    first = np.load("north.masked")["totals"]
    assert mask("north", model="south", round="2").status == 0
    assert not any(first == np.load("north.masked")["totals"])


def test_a_round_and_a_model_are_masked_once(mask):
    assert mask("north").status == 0
    sent = dict(np.load("north.masked"))
    refused(mask("north", model="south"), "masked that --round already")
    refused(mask("north", "--weight", 2), "masked that --round already")
    refused(mask("north", listed="four.txt"), "masked that --round already")
    refused(mask("north", round="2"), "masked for another --round")
    assert mask("north").status == 0
    assert all(np.array_equal(sent[name], values) for name, values in np.load("north.masked").items())
    for record, cause in (("[", "is damaged"), ('{"format_version": 2}', "newer release")):
        Path("north.key.rounds").write_text(record)
        refused(mask("north"), cause)


def test_masked_files_that_make_no_round_are_refused(cli, mask):
    def merged(*files):
        return cli("merge", *files, "-o", "out")

    for site in SITES:
        assert mask(site).status == 0
    refused(
        merged(*MASKED[:2]),
        f"all 3 sites; add the file of each whose public key begins '{public_key(KEYS['west'])[:27]}'",
    )
    refused(merged(*MASKED, MASKED[0]), "MODEL 4: it comes from the same site as MODEL 1")
    refused(merged(*MASKED[:2], "west"), "only model folders or only masked files")
    whole = Path("west.masked").read_bytes()
    with zipfile.ZipFile("west.masked") as archive:
        inside = archive.getinfo("front_head.weight.npy").header_offset + 500
    for damaged in (b"", whole[:-99], whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]):
        Path("west.masked").write_bytes(damaged)
        refused(merged(*MASKED), "MODEL 3: it is damaged")
    for flags, options, cause in (
        ((), {"round": "0"}, "another --round"),
        ((), {"listed": "four.txt"}, "other --sites"),
        (("--weight", 9), {}, "all sites must give one, or none"),
    ):
        Path("west.key.rounds").unlink()
        assert mask("west", *flags, **options).status == 0
        refused(merged(*MASKED), cause)


def test_masks_that_do_not_cancel_make_no_model(cli, mask, monkeypatch):
    assert mask("north").status == mask("south").status == 0
    monkeypatch.setattr("anonymizer.train.masks.shared_key", lambda *_: KEYS["east"])
    assert mask("west").status == 0
    refused(cli("merge", *MASKED, "-o", "out"), "the masks do not cancel")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: edit("west", labels=[*manifest("west")["labels"][:-1], "ZONE"]), "has other labels"),
        (lambda: edit("west", training=manifest("west")["training"] | {"base_sha256": ""}), "another base"),
        (lambda: Path("west/tokenizer.json").write_text("{}"), "another vocabulary"),
    ],
)
def test_unlike_models_are_refused_with_or_without_masks(cli, mask, change, cause):
    change()
    refused(cli("merge", *SITES, "-o", "out"), cause)
    assert [mask(site).status for site in SITES] == [0, 0, 0]
    refused(cli("merge", *MASKED, "-o", "out"), cause)


def test_bad_folders_and_flags_are_refused(cli, sites):
    shutil.copy("north/floats.safetensors", "south")
    shutil.copytree("west", "bare", ignore=shutil.ignore_patterns("floats.*"))
    masking = "--sites", "sites.txt", "--round", 1, "--key-file", "north.key"
    for arguments, cause in (
        (("north",), "two or more"),
        (("north", "north"), "given twice"),
        (("north", "nowhere"), "MODEL 2: no such"),
        (("north", RELEASED), "earlier release"),
        (("north", "south"), "MODEL 2: floats.safetensors is damaged"),
        (("north", "bare"), "lacks floats.safetensors"),
        (("north", "west", "--weight=1"), "one --weight for each"),
        (("north", "west", "--weight=1", "--weight=nan"), "--weight must lie"),
        (("north", *masking[:4]), "to mask, give one folder"),
        (("north", "west", *masking), "to mask, give one folder"),
    ):
        refused(cli("merge", *arguments, "-o", "out"), cause)
    refused(cli("merge", "north", "west", "-o", "west", "--overwrite"), "-o overlaps the input")
    refused(cli("merge", "north", "west", "-o", "south"), "add --overwrite")
    refused(cli("merge", "north", *masking, "-o", "north.key", "--overwrite"), "-o holds the key")
    refused(
        cli("train", "west.jsonl", "-o", "out", "--base", "south"), "--base: floats.safetensors is damaged"
    )
    assert cli("run", "--model", "bare", stdin="Hello.").status == 0


def test_the_card_composes_each_sites_epsilon(cli, sites):
    from opacus.accountants import PRVAccountant

    from anonymizer.train.private import Guarantee
    from anonymizer.train.rounds import Site

    # The noise that `train` takes for these epsilons.
    loose, tight = Guarantee(8, 1e-5, 0.865, 32), Guarantee(2, 1e-5, 1.934, 32)
    earlier = [
        {"masked": True, "sites": [asdict(Site(name, "en", "base", False, False, g)) for name, g in pairs]}
        for pairs in (
            (("north", loose), ("south", tight), ("west", None)),
            (("north", loose), ("south", tight), ("south", tight)),
        )
    ]
    for site, guarantee in zip(SITES, (loose, tight, tight), strict=True):
        edit(site, rounds=earlier, privacy=asdict(guarantee))
    result = cli("merge", *SITES, "-o", "out")
    assert manifest("out")["threshold"] == 0.25
    north, south, west = (site["privacy"] for site in manifest("out")["merging"]["sites"])
    for stated, guarantee in ((north, loose), (south, tight)):
        # Another accountant, which is a little tighter.
        accountant = PRVAccountant()
        accountant.history = [(guarantee.noise_multiplier, guarantee.sample_rate, 3 * guarantee.steps)]
        assert 1 <= stated["epsilon"] / accountant.get_epsilon(1e-5, eps_error=0.1) < 1.2
    card = Path("out/README.md").read_text()
    assert f"| north | 3 | epsilon {north['epsilon']:g}, delta 1e-05 |" in card
    assert f"| south (each of 2 sites) | 3 | epsilon {south['epsilon']:g}," in card
    assert (west, "between rounds: **no guarantee**" in card) == (None, True)
    assert "averaging is not privacy" in result.stderr


def test_the_list_of_sites_is_read_as_people_save_it(cli, tmp_path):
    KEYS["north"].write(tmp_path / "north.key")
    assert cli("keygen", "north.pub", "--public", "--key-file", "north.key").status == 0
    keys = [Path("north.pub").read_text().strip(), public_key(KEYS["south"]), public_key(KEYS["west"])]
    text = f"# Our sites\r\nZürich: {keys[0]}\r\n\r\nWard #2, {keys[1]}\r\n {keys[2]} # west\r\n"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        Path("sites.txt").write_bytes(text.encode(encoding))
        assert read_sites(Path("sites.txt"), KEYS["north"]) == sorted(keys)


def test_a_bad_list_of_sites_is_refused(mask):
    north, south, west, east = map(public_key, KEYS.values())
    for lines, cause in (
        ([north, south], "of two, the sum gives"),
        ([north, south, south], "a key twice"),
        ([south, west, east], "lacks the public key"),
        ([north, south, Path("west.key").read_text()], "line 3: no public key"),
        ([north, south, west[:-5]], "line 3: no public key"),
        ([north, south, f"anonymizer-site-v1:{'A' * 43}="], "did not make"),
    ):
        Path("sites.txt").write_text("\n".join(lines))
        refused(mask("north"), cause)
    assert not list(Path().glob("*.masked")) + list(Path().glob("*.rounds"))


def test_a_key_keeps_its_public_key():
    """Sites store each other's, so the derivation is part of format 1."""
    assert public_key(KEYS["north"]) == "anonymizer-site-v1:MbX78P2NnKuOiNu5aHPAlqYp9KwVo_nkQ-VqEzhhaGs="
