"""Grows the Nsight Compute captures in testdata/ to any size."""
import csv
import io
import itertools
import struct
import subprocess
from pathlib import Path
from typing import Iterable, Iterator

PLANTED = Path("testdata/nvidia/planted")
PYTORCH_REPORT = Path("../shared/corpus/nvidia/pytorch/step.ncu-rep.zst")
Row = list[str]


def unpacked(path: Path) -> bytes:
    return subprocess.check_output(["zstd", "-dcq", path])


def rows_of(name: str) -> list[Row]:
    text = unpacked(PLANTED / f"before.{name}.csv.zst").decode()
    return list(csv.reader(io.StringIO(text)))


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with open(path, "w") as out:
        out.writelines('"' + '","'.join(row) + '"\n' for row in rows)


def repeated(rows: list[Row], count: int, kernels: int) -> Iterator[Row]:
    """The launches over and over, with new ids and this many names."""
    launches = [[[cell.replace('"', '""') for cell in row] for row in group]
                for _, group in itertools.groupby(rows, lambda row: row[0])]
    for n in range(count):
        kernel = n % kernels
        for row in launches[kernel % len(launches)]:
            yield [str(n), *row[1:4], f"k{kernel}_{row[4]}", *row[5:]]


def raw_page(path: Path, count: int, kernels: int = 18) -> None:
    rows = rows_of("raw")
    write_rows(path, itertools.chain(rows[:2],
                                     repeated(rows[2:], count, kernels)))


def details_page(path: Path, count: int) -> None:
    rows = rows_of("details")
    write_rows(path, itertools.chain(rows[:1], repeated(rows[1:], count, 18)))


def text_page(path: Path, count: int) -> None:
    """The details page as ncu prints it without --csv."""
    rows = rows_of("details")
    name, block, grid, arch, section, metric, unit, value = map(rows[0].index, (
        "Kernel Name", "Block Size", "Grid Size", "CC", "Section Name",
        "Metric Name", "Metric Unit", "Metric Value"))
    rule = f"    {'-' * 60} {'-' * 16} {'-' * 20}\n"
    launches = []
    for _, group in itertools.groupby(rows[1:], lambda row: row[0]):
        measured = [row for row in group if row[metric]]
        first = measured[0]
        text = (f"  {first[name]} {first[grid]}x{first[block]}, Context 1,"
                f" Stream 7, Device 0, CC {first[arch]}\n")
        for title, part in itertools.groupby(measured, lambda r: r[section]):
            lines = [f"    {row[metric]:60} {row[unit]:>16} {row[value]:>20}\n"
                     for row in (rows[0], *part)]
            text += (f"    Section: {title}\n{rule}{lines[0]}{rule}"
                     f"{''.join(lines[1:])}{rule}\n")
        launches.append(text)
    with open(path, "w") as out:
        out.write("[1] app@host\n")
        out.writelines(itertools.islice(itertools.cycle(launches), count))


def nvprof_trace(path: Path, count: int) -> None:
    with open(path, "w") as out:
        out.write('==1== Profiling result:\n"Start","Duration","Grid X",'
                  '"Grid Y","Grid Z","Block X","Block Y","Block Z","Device",'
                  '"Stream","Name"\nms,us,,,,,,,,,\n')
        out.writelines(f'{100 + n / 20:.6f},40.000000,4096,1,1,256,1,1,'
                       f'"Tesla V100 (0)","7","step_{n % 20}(float*)"\n'
                       for n in range(count))


def source_page(directory: Path, lines: int) -> None:
    """One kernel of this many lines, with two instructions to a line."""
    directory.mkdir()
    write_rows(directory / "raw.csv", rows_of("raw")[:3])
    rows = rows_of("source")
    body = list(itertools.takewhile(lambda row: len(row) > 2, rows[3:]))
    line = next(row for row in body if row[0])
    code = itertools.cycle(row for row in body if row[2].startswith("0x"))

    def listing() -> Iterator[Row]:
        for n in range(lines):
            yield [str(n + 1), *line[1:]]
            for offset in (32 * n, 32 * n + 16):
                yield ["", "", hex(2**40 + offset), *next(code)[3:]]

    write_rows(directory / "source.csv", itertools.chain(rows[:3], listing()))


def binary_report(path: Path, copies: int) -> None:
    """A report is a signature, a sized header and then blocks."""
    report = unpacked(PLANTED / "before.ncu-rep.zst")
    blocks = 8 + struct.unpack_from("<I", report, 4)[0]
    path.write_bytes(report[:blocks] + report[blocks:] * copies)


def pytorch_report(path: Path, _: int) -> None:
    path.write_bytes(unpacked(PYTORCH_REPORT))
