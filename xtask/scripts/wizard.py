"""Answers `pitcrew setup` in a terminal, first with a wrong token: PITCREW JIRA_URL TOKEN."""

import io
import sys

import pexpect

pitcrew, url, token = sys.argv[1:]
screen = io.StringIO()
wizard = pexpect.spawn(
    "env", ["TERM=xterm", pitcrew, "setup"], encoding="utf-8", dimensions=(40, 160)
)
wizard.logfile_read = screen
wizard.delaybeforesend = 0.3
for question, keys in [
    ("Which project", "\r"),
    ("starter AGENTS.md", "y"),
    ("Which editors", "\r"),
    ("Which services", " \r"),
    ("Jira's address", url + "\r"),
    ("email address", "\r"),
    ("Token", "wrong\r"),
    ("Try again", "y"),
    ("Jira's address", "\r"),
    ("email address", "\r"),
    ("Token", token + "\r"),
    ("knows you as test-bot", ""),
    ("Set it up", "y"),
    ("restart your editor", ""),
]:
    wizard.expect_exact(question)
    wizard.send(keys)
wizard.expect(pexpect.EOF)
wizard.close()
assert wizard.exitstatus == 0, screen.getvalue()
assert token not in screen.getvalue(), "the token was shown"
assert "\x1b[32mcreated" in screen.getvalue(), "the result has no colour"
print("The wizard set up Cursor, Jira and an AGENTS.md.")
