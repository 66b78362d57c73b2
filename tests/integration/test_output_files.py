"""Output is all or nothing, whatever it is written to and whatever happens on the way."""

import errno
import mmap
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest
from programs import COMMAND, run, transposed_weight

import tosa_fold

MODEL = transposed_weight(600, 500)
FOLDED = tosa_fold.fold(MODEL)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.mlir").write_text(MODEL)
    return tmp_path / "in.mlir"


@pytest.fixture
def target(source):
    source.with_name("out.mlir").write_text("old")
    return source.with_name("out.mlir")


@pytest.fixture(params=["nameless files", "named files"])
def either_system(request, monkeypatch):
    if request.param == "named files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def assert_untouched(target):
    assert target.read_text() == "old" and sorted(os.listdir(target.parent)) == ["in.mlir", "out.mlir"]


def test_the_input_itself(source, either_system):
    tosa_fold.fold_file(source, source)
    assert source.read_text() == FOLDED and os.listdir(source.parent) == ["in.mlir"]


def test_a_symbolic_link_stays_one_and_permissions_are_kept(source, target, either_system):
    target.chmod(0o640)
    (link := source.with_name("link")).symlink_to(target.name)
    tosa_fold.fold_file(source, link)
    assert link.is_symlink() and target.read_text() == FOLDED and target.stat().st_mode & 0o777 == 0o640


def test_a_new_file_follows_the_umask(source):
    run(source, "-o", source.with_name("new"), umask=0o027)
    assert source.with_name("new").stat().st_mode & 0o777 == 0o640


def test_devices(source, target):
    assert run(source, "-o", "/dev/null").returncode == 0 and not os.path.isfile("/dev/null")
    with target.open("a") as appended:
        run(source, "-o", "/dev/stdout", stdout=appended)
    assert target.read_text() == "old" + FOLDED


def test_a_fifo(source):
    os.mkfifo(fifo := source.with_name("fifo"))
    writer = threading.Thread(target=tosa_fold.fold_file, args=(source, fifo))
    writer.start()
    assert fifo.read_text() == FOLDED
    writer.join()


def test_pipes_and_redirected_input(source):
    assert run(input=MODEL).stdout == FOLDED
    with source.open() as file:
        assert run("-", stdin=file).stdout == FOLDED


def test_a_closed_pipe_ends_quietly(source):
    with subprocess.Popen([*COMMAND, source], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(6) == b"module"
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 141


def test_damaged_input_gives_no_partial_output(source, target):
    source.write_text(MODEL[:-1000] + "?" + MODEL[-999:])
    for done in (run(source), run(source, "-o", target)):
        assert (done.returncode, done.stdout) == (1, "") and "error:" in done.stderr
    assert_untouched(target)


def test_a_failing_case_does_not_stop_the_others(source, target):
    source.write_text("module @a {}\n// -----\nwhat\n// -----\n?\n// -----\nmodule @b {}\n")
    done = run(source, "--split-input-file")
    assert done.stdout == "module @a {\n}\n\n// -----\n// -----\n// -----\nmodule @b {\n}\n\n"
    assert done.returncode == 1 and "in.mlir:3:1: error" in done.stderr and "in.mlir:5:1: error" in done.stderr
    assert run(source, "--split-input-file", "-o", target).returncode == 1
    assert_untouched(target)


def test_a_disk_that_fills_up(source, target, monkeypatch, either_system):
    def write(descriptor, buffer, offset, real=os.pwrite):
        if offset > 1 << 20:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(descriptor, buffer[:100_000], offset)

    monkeypatch.setattr(os, "pwrite", write)
    with pytest.raises(tosa_fold.FoldError, match=r"cannot write .*No space left"):
        tosa_fold.fold_file(source, target)
    assert_untouched(target)


def test_a_limit_on_the_size_of_files(source, target):
    done = run(source, "-o", target, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert done.returncode == 1 and done.stderr.startswith("error: cannot write")
    assert_untouched(target)


@pytest.mark.parametrize("where", ["missing/out.mlir", "."])
def test_a_target_that_cannot_be(source, where):
    with pytest.raises(tosa_fold.FoldError, match="cannot write"):
        tosa_fold.fold_file(source, source.parent / where)


@pytest.mark.parametrize("number, status", [(signal.SIGKILL, -9), (signal.SIGTERM, -15), (signal.SIGINT, 130)])
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a kill leaves the temporary file")
def test_a_signal_while_writing(source, target, number, status):
    script = f"""if True:
        import os, signal, tosa_fold.__main__
        signal.signal(signal.SIGINT, signal.default_int_handler)
        real = os.pwrite
        def pwrite(file, buffer, at):
            if at > 1 << 20:
                os.kill(os.getpid(), {int(number)})
            return real(file, buffer, at)
        os.pwrite = pwrite
        tosa_fold.__main__.main()"""
    done = subprocess.run([sys.executable, "-c", script, source, "-o", target], capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")
    assert_untouched(target)


@pytest.mark.parametrize("stage", ["Verifier", "Output"])
@pytest.mark.parametrize(
    "change", [lambda path: os.truncate(path, 5000), lambda path: path.write_text(MODEL.replace("A", "?"))]
)
def test_an_input_that_changes_while_it_is_read(source, target, stage, change):
    os.utime(source, (0, 0))
    with pytest.raises(tosa_fold.FoldError, match="changed while it was being read"):
        tosa_fold.fold_file(
            source, target, on_progress=lambda name, done: name == stage and not done and change(source)
        )
    assert_untouched(target)


def test_parallel_runs_onto_one_target(source):
    target = source.with_name("out.mlir")
    processes = [subprocess.Popen([*COMMAND, source, "-o", target]) for _ in range(4)]
    assert [each.wait() for each in processes] == [0] * 4
    assert target.read_text() == FOLDED and len(os.listdir(source.parent)) == 2


def test_an_empty_path_is_a_wrong_call(source, target):
    for arguments in (["", "-o", target], [source, "-o", ""], [source, "-o", target, "--stats-json="]):
        done = run(*arguments, input=MODEL)
        assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("error:")
    assert_untouched(target)


@pytest.mark.parametrize(
    "text", ["", "\ufeff \r\n\t\n", "// exported by a tool that then failed\n", "#loc = loc(unknown)\n"]
)
def test_only_the_full_job_refuses_an_empty_input(source, target, text):
    source.write_text(text)
    with pytest.raises(tosa_fold.FoldError, match="the input is empty"):
        tosa_fold.fold_file(source, target)
    assert_untouched(target)
    assert tosa_fold.fold(text, no_fold=True) == tosa_fold.fold(text, passes="cse") == tosa_fold.fold("module {}")


def test_an_empty_pipe_replaces_nothing(target):
    assert run("-o", target, input="").returncode == 1
    assert_untouched(target)


def test_an_empty_case_among_others_is_no_fault():
    assert tosa_fold.fold("// RUN: x\n// -----\nmodule {}", split_input_file=True).count("module") == 2


def test_the_only_copy_is_on_the_disk_before_it_is_replaced(source, target, monkeypatch, either_system):
    synced = []  # the size of the new file, and whether the old one was still there
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_size, source.read_text() == MODEL)))
    tosa_fold.fold_file(source, target)
    assert not synced
    (link := source.with_name("link")).symlink_to(source)
    tosa_fold.fold_file(source, link)
    assert synced == [(len(FOLDED), True)]


@pytest.mark.parametrize("mode, before", [("a", "old"), ("w", "")])
@pytest.mark.parametrize("link_to, rest", [("/dev/stdout", ""), ("/dev/fd/1", ""), ("/dev", "stdout")])
def test_links_to_standard_output_write_into_it(source, target, link_to, rest, mode, before):
    source.with_name("first").symlink_to(link_to)
    source.with_name("second").symlink_to("first")
    with target.open(mode) as log:
        run(source, "-o", source.with_name("second") / rest, stdout=log)
        log.write("new")
    assert target.read_text() == before + FOLDED + "new"


def unsupported(*arguments):
    raise OSError(errno.EOPNOTSUPP, os.strerror(errno.EOPNOTSUPP))


def test_reserving_space_is_a_hint(source, target, monkeypatch):
    monkeypatch.setattr(os, "posix_fallocate", unsupported, raising=False)
    tosa_fold.fold_file(source, target)
    assert target.read_text() == FOLDED


def test_huge_pages_are_a_hint(monkeypatch):
    monkeypatch.setattr(mmap, "MADV_HUGEPAGE", -1, raising=False)  # the system refuses it
    model = transposed_weight(1500, 1500)
    assert len(tosa_fold.fold(model)) > 8 * 1500 * 1500
