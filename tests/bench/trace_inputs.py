"""Writes timelines and samples of any size."""
import gzip
import re
from pathlib import Path

KINETO = Path("testdata/timelines/gpu-bound.json.gz")
SHIFTED = re.compile(r'("(?:ts|id|correlation|External id)": )(\d+)')
STEP = 100_000  # more than the capture's microseconds, and than its ids


def kineto(path: Path, megabytes: int) -> None:
    """The capture's events over and over, with later times and ids."""
    text = gzip.decompress(KINETO.read_bytes()).decode()
    start = text.index("[", text.index('"traceEvents"')) + 1
    end = text.rindex("]")
    events = text[start:end].replace("%", "%%")
    numbers = [int(number) for _, number in SHIFTED.findall(events)]
    template = SHIFTED.sub(r"\1%d", events)
    with open(path, "w") as out:
        out.write(text[:start])
        for copy in range(megabytes * 10**6 // len(events) + 1):
            shifted = tuple(number + copy * STEP for number in numbers)
            out.write(("," if copy else "") + template % shifted)
        out.write(text[end:])


def kineto_gzip(path: Path, megabytes: int) -> None:
    kineto(path, megabytes)
    path.write_bytes(gzip.compress(path.read_bytes(), compresslevel=1))


def rocprofv3_trace(path: Path, count: int) -> None:
    with open(path, "w") as out:
        out.write("Kind,Agent_Id,Queue_Id,Thread_Id,Dispatch_Id,Kernel_Id,"
                  "Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp,"
                  "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,"
                  "Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n")
        for n in range(count):
            start = 10**15 + n * 50_000
            out.write(f'"KERNEL_DISPATCH","Agent 1",1,100,{n},{n % 20},'
                      f'"step_{n % 20}(double*, double const*)",{n},{start},'
                      f"{start + 40_000 + n % 997},256,1,1,1048576,1,1\n")
