#!/usr/bin/env python3
"""Times reading with nothing learned, and with lessons about 1,000 other layouts.

usage: layouts.py [LAYOUTS] [ROUNDS]. READBACK_CLI names the program, if it is not the release build.
"""
import json
import os
import random
import resource
import shutil
import sqlite3
import statistics
import string
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = os.environ.get("READBACK_CLI", Path(__file__).parents[2] / "target/release/readback")
LAYOUTS, ROUNDS = map(int, sys.argv[1:] + ["1000", "5"][len(sys.argv) - 1:])
FIELDS = ["--field", "total:number", "--field", "due_date:date", "--field", "invoice_number:text"]
random.seed(1)


def invoice(number):
    """Each has a layout of its own, beside the labels that all share."""
    word = lambda: "".join(random.choices(string.ascii_lowercase, k=6)).title()
    rows = "".join(f"{word()} {word()}: {word()}\n" for _ in range(25))
    text = f"Invoice number: INV-{number + 1000}\nDue date: 2026-11-20\n{rows}Total: {number}.50\n"
    return json.dumps({"id": number, "text": text}) + "\n"


def run(home, *arguments):
    """Gives the CPU time, which other programs disturb less than the clock."""
    spent = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    before = spent()
    subprocess.run([PROGRAM, *arguments], env={**os.environ, "READBACK_HOME": home}, check=True, capture_output=True)
    return spent() - before


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("reviewed.jsonl").write_text("".join(map(invoice, range(LAYOUTS))))
    run("untaught", "extract", "reviewed.jsonl", *FIELDS)
    shutil.copytree("untaught", "taught")
    # As if each document had been confirmed. A command for each field would take minutes.
    with sqlite3.connect("taught/readback.db") as record:
        for field, judged in record.execute("SELECT id, judged FROM fields").fetchall():
            judged = json.loads(judged)
            record.execute(
                """INSERT INTO reviews (review_key, source, document, kind, name, spec, field, action, value, spans, manner, created_at)
                SELECT review_key, source, document, kind, name, spec, field, 'accept', ?, ?, 'document', 0
                FROM review_subjects WHERE field = ?""",
                (json.dumps(judged["guess"]), json.dumps(judged["spans"]), field),
            )
    record.close()
    print(f"Studying the reviews of {LAYOUTS} layouts: {run('taught', 'lessons', 'list'):.2f} s")
    for count in (1, 100):
        times = {"untaught": [], "taught": []}
        for _ in range(ROUNDS):
            Path("new.jsonl").write_text("".join(map(invoice, range(count))))
            for home, own in times.items():
                own.append(run(home, "extract", "new.jsonl", *FIELDS))
        untaught, taught = map(statistics.median, times.values())
        print(f"Reading {count}: {untaught:.3f} s untaught, {taught:.3f} s taught ({taught / untaught - 1:+.0%})")
