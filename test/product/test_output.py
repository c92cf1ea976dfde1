"""Whatever goes wrong, the command never damages or loses a file."""

import os
import shutil
import subprocess
import threading

from drivers.needs import require
from lab import tools

from .folder import BAD, CURED, InFolder


class Output(InFolder):
    def assert_intact(self):
        self.assertEqual(self.read("bad.spv"), BAD)
        self.assertEqual([path.name for path in self.folder.glob(".*")], [])

    def inject(self, fault):
        """Rewrites bad.spv onto itself with a fault in one system call."""
        require(shutil.which("strace"), "strace")
        strace = ["strace", "-o", "/dev/null", "-e", f"inject={fault}"]
        return tools.run([*strace, tools.COMMAND, "bad.spv", "-o", "bad.spv"], cwd=self.folder)

    def test_onto_itself_with_its_permissions(self):
        (self.folder / "bad.spv").chmod(0o640)
        self.command("bad.spv", "-o", "bad.spv")
        self.assertEqual(
            (self.read("bad.spv"), (self.folder / "bad.spv").stat().st_mode & 0o777), (CURED, 0o640)
        )

    def test_bad_input_leaves_the_old_output(self):
        self.command("-", "-o", "bad.spv", stdin=BAD[:99], status=2)
        self.assert_intact()

    def test_a_full_disk(self):
        for call in ("write:when=1", "fsync", "rename"):
            result = self.inject(call + ":error=ENOSPC")
            self.assertEqual(result.returncode, 2)
            self.assertIn(b"No space left", result.stderr)
            self.assert_intact()
        self.assertIn(b"No space left", self.command("bad.spv", "-o", "/dev/full", status=2).stderr)

    def test_a_file_size_limit_that_cuts_the_write_short(self):
        result = tools.run(
            ["prlimit", "--fsize=100", tools.COMMAND, "-i", "bad.spv"], cwd=self.folder
        )
        self.assertEqual(result.returncode, 2)
        self.assert_intact()

    def test_a_kill_in_mid_write(self):
        self.assertEqual(self.inject("write:signal=KILL").returncode, -9)
        self.assertEqual(self.read("bad.spv"), BAD)

    def test_an_interrupt_waits_for_the_write(self):
        self.assertEqual(self.inject("write:when=1:signal=TERM").returncode, -15)
        self.assertEqual((self.read("bad.spv"), list(self.folder.glob(".*"))), (CURED, []))

    def test_a_read_only_folder(self):
        self.folder.chmod(0o555)
        powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        result = tools.run([*powerless, tools.COMMAND, "-i", "bad.spv"], cwd=self.folder)
        self.folder.chmod(0o755)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"Permission denied", result.stderr)
        self.assert_intact()

    def test_a_closed_pipe(self):
        for arguments in (["-o", "-"], ["--check"]):
            reader, writer = os.pipe()
            os.close(reader)
            command = [tools.COMMAND, "bad.spv", *arguments]
            result = subprocess.run(
                command, cwd=self.folder, stdout=writer, stderr=subprocess.PIPE, check=False
            )
            os.close(writer)
            self.assertEqual(result.returncode, 2)
            self.assertIn(b"Broken pipe", result.stderr)

    def test_links_stay_links(self):
        self.write("old.spv", b"old")
        for target in ("old.spv", "new.spv"):
            link = self.folder / f"to-{target}"
            link.symlink_to(target)
            self.command("bad.spv", "-o", link)
            self.assertEqual((link.is_symlink(), self.read(target)), (True, CURED))

    def test_a_fifo(self):
        os.mkfifo(self.folder / "fifo")
        received = []
        reader = threading.Thread(target=lambda: received.append(self.read("fifo")), daemon=True)
        reader.start()
        self.command("bad.spv", "-o", "fifo")
        reader.join(10)
        self.assertEqual((received, (self.folder / "fifo").is_fifo()), ([CURED], True))

    def test_dev_stdout_appends_where_the_shell_said(self):
        self.assertEqual(self.command("bad.spv", "-o", "/dev/stdout").stdout, CURED)
        self.write("log", b"first")
        tools.output(
            ["sh", "-c", '"$0" bad.spv -o /dev/stdout >>log', tools.COMMAND], cwd=self.folder
        )
        self.assertEqual(self.read("log"), b"first" + CURED)
