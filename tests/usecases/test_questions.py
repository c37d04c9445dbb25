from dataclasses import replace

import pytest
from pytest import approx

from rooflinedb.errors import InputError, RunError
from rooflinedb.settings import Settings
from rooflinedb.store import search
from rooflinedb.store.analyses import save_analysis
from rooflinedb.usecases import edit, questions
from tests.support import LAB, START, analysed, gemm, store_night, timed

SETTINGS = Settings()
STEADY = gemm("lab::steady", k=64)


def at(ridges, op="lab::op", **fields):
    """A kernel whose intensity is this many times LAB's ridge of 100."""
    return timed(
        op, 100, flops=ridges * 1e8, bytes=1e6, compute_spec="matrix_bf16", **fields
    )


def bounds_of(store, nights):
    for number, rows in enumerate(nights):
        store_night(store, number, [STEADY, *rows])
    return questions.bounds(store, SETTINGS)


def flips(found):
    return [(c.run.label, c.before, c.after, c.cause) for c in reversed(found.rows)]


def store_on(store, profile, label, rows, **tags):
    with store.writing(create=True) as connection:
        return save_analysis(connection, analysed(rows, label, profile, tags))


def test_a_product_is_followed_through_changes_of_shape(store):
    nights = [[gemm(m=m, n=4096, k=4096)] for m in (4096, 2048, 8, 8, 16, 4096)]
    assert flips(bounds_of(store, nights)) == [
        ("n02", "compute", "memory", "shape"),
        ("n05", "memory", "compute", "shape"),
    ]


def test_so_is_an_op_that_lost_one_shape_and_gained_one(store):
    nights = [[at(0.2, input_dims="[[8,4]]")], [at(3, input_dims="[[512,4]]")]]
    assert flips(bounds_of(store, nights)) == [("n01", "memory", "compute", "shape")]


def test_a_new_work_model_profile_or_precision_is_named(store):
    store_night(store, 0, [at(0.5)])
    store_night(store, 1, [at(1.5)])
    faster = replace(LAB, measured={"matrix_bf16": 400})
    store_on(store, faster, "n02", [at(1.5)], date=START.replace(month=2))
    vector = at(1.5)._replace(
        reported=at(1.5).reported._replace(compute_spec="vector_fp32")
    )
    store_on(store, faster, "n03", [vector], date=START.replace(month=3))
    causes = [cause for *_, cause in flips(questions.bounds(store, SETTINGS))]
    assert causes == ["FLOP model", "ceilings", "precision"]


@pytest.mark.parametrize(
    ("ridges", "since", "hovering"),
    [
        ([0.97, 1.03, 0.96, 1.02, 0.88, 1.02, 0.98], [], 1),
        ([0.8, 0.95, 1.02, 1.06, 1.2], ["n02"], 0),  # dated from its crossing
        ([0.5, 1.05, 0.98, 1.04], ["n01"], 1),  # a jump into the zone is news
    ],
)
def test_hovering_at_the_ridge_is_no_news(store, ridges, since, hovering):
    found = bounds_of(store, [[at(x)] for x in ridges])
    assert ([change.run.label for change in found], found.hovering) == (since, hovering)


def test_gaps_and_excluded_runs_do_not_break_a_kernels_history(store):
    for number, rows in enumerate([[at(0.5)], [at(5)], [], [at(0.5)], [], [at(2)]]):
        run = store_night(store, number, [STEADY, *rows])
        if number == 1:
            edit.exclude(store, run, "")
    [change] = questions.bounds(store, SETTINGS)
    assert (change.earlier.label, change.run.label) == ("n03", "n05")


@pytest.fixture
def two_devices(store):
    store_night(store, 0, [gemm(us=99), timed("50%_Off")])
    store_night(store, 1, [gemm(us=30), gemm(m=8, us=3), timed("50%_Off")])
    store_on(store, replace(LAB, name="other"), "o", [gemm("lab::mm", us=20)])
    return store


@pytest.mark.parametrize(
    ("wanted", "per_call"),
    [
        ({"shape": "256x512x1024"}, [20, 30]),
        ({"shape": "256x512x1024", "all_runs": True}, [20, 30, 99]),
        ({"shape": "*x512x1024", "hardware": "lab"}, [30, 3]),
        ({"shape": "2x256x512x1024"}, []),
        ({"op": "%_off"}, [10]),
        ({"op": gemm().id}, [30]),
    ],
)
def test_kernels_are_found_by_shape_name_and_id(two_devices, wanted, per_call):
    found = questions.kernels(two_devices, SETTINGS, **wanted)
    assert [hit.kernel.mean_us for hit in found] == per_call


def test_too_wide_a_search_is_refused(two_devices, monkeypatch):
    monkeypatch.setattr(search, "MAX_HITS", 3)
    with pytest.raises(InputError, match="limit of 3"):
        questions.kernels(two_devices, SETTINGS)


def test_an_unknown_model_is_named_with_the_known_ones(two_devices):
    with pytest.raises(RunError, match="m@lab, m@other"):
        questions.kernels(two_devices, SETTINGS, model="n")
    with pytest.raises(RunError, match="--model n. Choose from m"):
        questions.matrix(two_devices, SETTINGS, models=["n"])


def test_the_matrix_keeps_its_reference_when_hardware_is_chosen(two_devices):
    found = questions.matrix(two_devices, SETTINGS, "lab", hardware=["other"])
    assert [cell.run.hardware for cell in found.cells] == ["lab", "other"]
    assert len(questions.matrix(two_devices, SETTINGS, hardware=["other"]).cells) == 1


def test_a_projection_takes_what_the_target_measured(two_devices):
    found = questions.project(two_devices, SETTINGS, "n01", "other")
    assert (found.kernels[0].basis, found.kernels[0].projected_us) == ("measured", 200)
    same = questions.project(two_devices, SETTINGS, "n00", "lab")
    assert same.low_us == same.high_us == approx(1090)
    with pytest.raises(InputError, match="--to"):
        questions.project(two_devices, SETTINGS, "n00")
    twice = {"bf16": "fp8", "bfloat16": "fp32"}
    with pytest.raises(InputError, match="given twice"):
        questions.project(two_devices, SETTINGS, "n00", precision=twice)
