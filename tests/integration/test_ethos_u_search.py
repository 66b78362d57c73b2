"""The Ethos-U targets with a mock of Vela: the limits, the reports, and all that can go wrong."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

import pytest

import tosa_fold
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.ethos_u import vela

TARGET = "ethos-u85-256"
STEM = """
func.func @main(%image: tensor<1x3x16x16xi8>) -> tensor<1x4x4x2xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %weight = "tosa.const"() <{values = dense<WEIGHTS> : tensor<2x4x4x3xi8>}> : () -> tensor<2x4x4x3xi8>
  %bias = "tosa.const"() <{values = dense<[7, -9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %scale = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %pixels = tosa.transpose %image {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x16x16xi8>) -> tensor<1x16x16x3xi8>
  %sums = tosa.conv2d %pixels, %weight, %bias, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>,
    pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 4, 4>}
    : (tensor<1x16x16x3xi8>, tensor<2x4x4x3xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x2xi32>
  %patches = tosa.rescale %sums, %scale, %shift, %zero32, %zero {input_unsigned = false, output_unsigned = false,
    per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true}
    : (tensor<1x4x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x4x2xi8>
  return %patches : tensor<1x4x4x2xi8>
}
""".replace("WEIGHTS", f'"0x{bytes(range(96)).hex()}"')
ONE_RULE = {"enable_patterns": ["interleave_by_convolution"]}  # it takes the transpose away


def install(folder, version):
    (folder / "ethosu/vela").mkdir(parents=True)
    (folder / "ethosu/__init__.py").touch()
    shutil.copy(Path(__file__).parents[1] / "generators/mock_vela.py", folder / "ethosu/vela/vela.py")
    (folder / f"ethos_u_vela-{version}.dist-info").mkdir()
    (folder / f"ethos_u_vela-{version}.dist-info/METADATA").write_text(f"Name: ethos-u-vela\nVersion: {version}\n")


@pytest.fixture(autouse=True)
def mock(tmp_path, monkeypatch):
    install(tmp_path / "site", "5.9.0")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.chdir(tmp_path)
    Path("stem.mlir").write_text(STEM)
    yield
    assert not os.listdir("scratch")


def search(*flags, **options):
    options = {"threads": 1, **ONE_RULE, **options}
    return tosa_fold.fold_file("stem.mlir", "out.tosa", target=TARGET, vela_flags=flags, **options).vela


def command(*arguments):
    return [sys.executable, "-m", "tosa_fold", "stem.mlir", f"--target={TARGET}", *arguments]


def test_vela_has_compiled_the_very_bytes(capfd):
    os.mkdir("seen; a space")
    report = search("--record=seen; a space", check=True)
    assert (report.before.cycles, report.after.cycles) == (1100, 100)
    assert report.rewrites == {"interleave_by_convolution": 1}
    assert Path("out.tosa").read_bytes() in [path.read_bytes() for path in Path("seen; a space").iterdir()]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("flag", "cycles"), [("--sram=1", 1100), ("--flash=4096", 100), ("--flash=4097", 1100)])
def test_a_rewrite_has_to_keep_the_limits(flag, cycles):
    assert search(flag).after.cycles == cycles


def test_a_crash_loses_only_that_candidate():
    assert search("--fail=crash").after.cycles == 1100


def test_a_hang_loses_only_that_candidate(monkeypatch):
    monkeypatch.setattr(vela, "_GRACE", 1)
    monkeypatch.setattr(vela, "_SLOWER", 1)
    assert search("--fail=hang", "--marker=hung").after.cycles == 1100
    assert not any(map(is_running, Path("hung").read_text().split()))


def test_a_crash_on_the_input_is_an_error():
    with pytest.raises(FoldError, match=r"note: it crashed \(Killed"):
        search("--fail=always")
    assert not Path("out.tosa").exists()


def test_a_refusal_has_the_reason_and_the_place():
    with pytest.raises(FoldError) as caught:
        search("--refuse=tosa.conv2d")
    assert caught.value.message == f"Vela refuses 'tosa.conv2d' for {TARGET}"
    assert "tosa.conv2d" in STEM.splitlines()[caught.value.line - 1]
    assert [note.message for note in caught.value.notes] == ["Non-passthrough operation (Conv2D) could not run on NPU"]


def test_a_refusal_is_cured():
    report = search("--refuse=tensor<2x4x4x3xi8>", enable_patterns=["space_to_depth_for_stride"], check=True)
    assert report.before is None
    assert report.rewrites == {"space_to_depth_for_stride": 1}


def test_no_input_becomes_unused():
    text = """func.func @main(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
      %always = "tosa.const"() <{values = dense<true> : tensor<4xi1>}> : () -> tensor<4xi1>
      %0 = tosa.select %always, %x, %y : (tensor<4xi1>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      return %0 : tensor<4xi32>
    }"""
    assert "tosa.select" not in tosa_fold.fold(text)
    assert "tosa.select" in tosa_fold.fold(text, target=TARGET, threads=1)


def test_open_sizes_are_refused():
    with pytest.raises(FoldError, match="--input-shape"):
        tosa_fold.fold(STEM.replace("<1x3x16", "<?x3x16"), target=TARGET)


def test_the_command_reports_on_standard_error_and_in_json():
    arguments = ["--enable-patterns=interleave_by_convolution", "--stats-json=stats.json"]
    done = subprocess.run(command(*arguments), capture_output=True, text=True, check=True)
    assert done.stdout == tosa_fold.fold(STEM, target=TARGET, threads=1, **ONE_RULE)
    assert done.stderr.startswith(f"Vela's estimate for {TARGET} (Vela 5.9.0")
    assert ["Cycles", "1,100", "100", "-90.9%"] in [line.split() for line in done.stderr.splitlines()]
    assert "Rewrites kept: interleave_by_convolution 1" in done.stderr
    report = json.loads(Path("stats.json").read_text())["vela"]
    assert report["after"] == {"cycles": 100, "sram": 2000, "flash": 1000, "dram": 0}
    assert "--system-config=Ethos_U85_SYS_DRAM_Mid" in report["flags"]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state[:1] not in ("", "Z")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it did not come about")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_leaves_nothing_behind(stop):
    arguments = command("-o", "out.tosa", "--vela-flags=--fail=hang --marker=hung", "--mlir-disable-threading")
    with subprocess.Popen(arguments, start_new_session=True) as process:
        wait_until(lambda: Path("hung").exists() and Path("hung").read_text())
        os.killpg(process.pid, stop)
    wait_until(lambda: not any(map(is_running, Path("hung").read_text().split())))
    assert sorted(os.listdir()) == ["hung", "scratch", "site", "stem.mlir"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": TARGET, "vela_flags": ["--quick"]}, "unrecognized arguments: --quick"),
        ({"target": TARGET, "vela_flags": ["--accelerator-config", "ethos-u55-32"]}, "another accelerator"),
        ({"target": "tosa-1.0", "vela_flags": []}, "goes with an Ethos-U target"),
        ({"target": "ethos-u85-255"}, "did you mean 'ethos-u85-256'"),
    ],
)
def test_a_wrong_call(options, words):
    with pytest.raises(UsageError, match=words):
        tosa_fold.fold(STEM, **options)


def test_without_a_vela_that_is_new_enough(tmp_path, monkeypatch):
    install(tmp_path / "old", "4.5.0")
    monkeypatch.syspath_prepend(tmp_path / "old")
    with pytest.raises(FoldError, match=r"(?s)newer Vela than 4\.5\.0.*pip install"):
        search()
    monkeypatch.setattr(metadata, "version", lambda name: metadata.distribution("no-such-package"))
    with pytest.raises(FoldError, match="pip install 'ethos-u-vela"):
        search()


def test_another_run_loads_none_of_it():
    code = "import sys, tosa_fold; tosa_fold.fold_file('stem.mlir', 'out.tosa', target='tosa-1.0'); print(*sys.modules)"
    assert (
        "ethos" not in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    )
