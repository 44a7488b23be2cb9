"""Measures both OCR engines: whether a misread number is doubted, and the processor time for a picture.

usage: scans.py [--seed N] [--count N] [--engine NAME] [PICTURE...]

With no pictures it makes receipts, worn to several degrees, whose numbers it knows. The thresholds were set on seed 0.
READBACK_SCANS is the path of the `scans` example.
"""

import argparse
import json
import os
import random
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

LEGIBLE = 0.9
ENGINES = {"pp-ocr": Path(sysconfig.get_path("purelib"), "rapidocr/models"), "tesseract": "tesseract"}
PROGRAM = os.environ.get("READBACK_SCANS", Path(__file__).parents[2] / "target/release/examples/scans")
FONTS = ["DejaVuSansMono.ttf", "DejaVuSans.ttf", "DejaVuSerif.ttf"]
ITEMS = ["Coffee beans", "Oat milk", "Paper bags", "Rye bread", "Batteries", "Olive oil", "Delivery", "Stamps"]
WIDTH, ROWS, ROW_HEIGHT, COLUMNS = 720, 16, 48, [300, 540]


def make_receipt(path, rng, wear):
    """Gives each number with a point within it."""
    page = Image.new("L", (WIDTH, (ROWS + 2) * ROW_HEIGHT), 255)
    draw, font, numbers = ImageDraw.Draw(page), ImageFont.truetype(rng.choice(FONTS), 26), []
    for top in range(ROW_HEIGHT, (ROWS + 1) * ROW_HEIGHT, ROW_HEIGHT):
        draw.text((30, top), rng.choice(ITEMS), font=font)
        for left, text in zip(COLUMNS, [str(rng.randrange(10**4, 10**8)), f"{rng.uniform(1, 2000):.2f}"], strict=True):
            draw.text((left, top), text, font=font)
            numbers.append((text, left + draw.textlength(text, font) / 2, top + 15))
    # Dead dots in the print head, faded patches, a shaky hand and a poor camera.
    for _ in range(int(24 * wear)):
        left = rng.randrange(WIDTH)
        draw.line([(left, 0), (left, page.height)], fill=255, width=2)

    def noise(grain, most):
        size = (page.width // grain, page.height // grain)
        dots = Image.frombytes("L", size, rng.randbytes(size[0] * size[1])).point(lambda shade: shade * most // 255)
        return dots.resize(page.size, Image.Resampling.BICUBIC)

    page = ImageChops.screen(page, noise(6, int(230 * wear))).filter(ImageFilter.GaussianBlur(0.5 + 1.5 * wear))
    page = ImageChops.subtract(page, noise(2, int(50 * wear)))
    scale = 1 - 0.4 * wear
    page.resize((int(page.width * scale), int(page.height * scale))).save(path, quality=60)
    return [(text, x * scale, y * scale) for text, x, y in numbers]


def read(engine, paths):
    before = os.times()
    lines = subprocess.run([PROGRAM, ENGINES[engine], *paths], check=True, stdout=subprocess.PIPE).stdout.splitlines()
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{engine}: {seconds / len(paths):.2f} s of processor time for each of {len(paths)} pictures")
    return [json.loads(line) for line in lines]


def words_of(document):
    text = document["text"].encode()
    for start, end, bounds, confidence in document["layout"]["words"]:
        yield text[start:end].decode(), bounds, confidence


def outcomes(document, numbers):
    """For each number: whether it was read rightly, and the least confidence of the words in its place."""
    words, page = list(words_of(document)), document["layout"]["pages"][0]
    reach = page["width"] / 8
    for text, x, y in numbers:
        there = [word for word in words if word[1][1] < y < word[1][3] and abs((word[1][0] + word[1][2]) / 2 - x) < reach]
        yield [word[0] for word in there] == [text], min((word[2] for word in there), default=None)


def report(results):
    right = [confidence for is_right, confidence in results if is_right]
    wrong = [confidence for is_right, confidence in results if not is_right and confidence is not None]
    print(f"  read rightly: {len(right)}, of which doubted: {sum(confidence < LEGIBLE for confidence in right)}")
    print(f"  misread: {len(wrong)}, of which doubted: {sum(confidence < LEGIBLE for confidence in wrong)}")
    print(f"  not seen: {len(results) - len(right) - len(wrong)}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("pictures", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--engine", choices=ENGINES)
    options = parser.parse_args()
    for engine in [options.engine] if options.engine else ENGINES:
        if options.pictures:
            read(engine, options.pictures)
            continue
        with tempfile.TemporaryDirectory() as folder:
            rng, paths = random.Random(options.seed), [Path(folder, f"{at}.jpg") for at in range(options.count)]
            receipts = [make_receipt(path, rng, (at + 1) / len(paths)) for at, path in enumerate(paths)]
            pairs = zip(read(engine, paths), receipts, strict=True)
            report([outcome for document, numbers in pairs for outcome in outcomes(document, numbers)])


if __name__ == "__main__":
    main()
