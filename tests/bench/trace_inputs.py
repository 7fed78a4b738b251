"""Writes timelines and samples of any size."""
import gzip
import re
import sqlite3
from contextlib import closing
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


def write_database(path: Path, count: int, script: str) -> None:
    """The script may select from `launch`, with n, start and end."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE TEMP TABLE launch AS WITH RECURSIVE c(n) AS
                (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {count})
            SELECT n, n * 50000 AS start, n * 50000 + 40000 AS end FROM c;
            {script}""")


def nsys(path: Path, count: int) -> None:
    write_database(path, count, """
        CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
        INSERT INTO StringIds VALUES (1, 'step'), (2, 'cudaLaunchKernel');
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT start, end,
            0 AS deviceId, n AS correlationId, 1 << 24 AS globalPid,
            1 AS demangledName FROM launch;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT
            start - 9000 AS start, start - 5000 AS end, 2 AS nameId,
            1 << 24 | 1 AS globalTid, n AS correlationId FROM launch""")


def rocpd(path: Path, count: int) -> None:
    write_database(path, count, """
        CREATE TABLE rocpd_string_u(id INTEGER PRIMARY KEY, string);
        CREATE TABLE rocpd_event_u(id INTEGER PRIMARY KEY, stack_id);
        INSERT INTO rocpd_event_u SELECT n, n FROM launch;
        CREATE TABLE rocpd_info_agent_u AS SELECT 1 AS id, 'GPU' AS type,
            2 AS logical_index, 'gfx942' AS name;
        CREATE TABLE rocpd_info_kernel_symbol_u AS
            SELECT 1 AS id, 'step' AS display_name;
        CREATE TABLE rocpd_kernel_dispatch_u AS SELECT start, end,
            1 AS agent_id, 1 AS kernel_id, n AS event_id FROM launch""")


def varint(value: int) -> bytes:
    if value < 128:
        return bytes([value])
    return bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def perfetto(path: Path, count: int) -> None:
    """Calls of twenty host functions on one thread."""
    def packet(content: bytes) -> bytes:
        return field(1, field(10, 1) + content)

    thread = field(4, field(1, 100) + field(2, 100))
    begins = [field(11, field(9, 1) + field(11, 1) + field(22, b"host") +
                    field(23, b"function_%d" % n)) for n in range(20)]
    end = field(11, field(9, 2) + field(11, 1))
    with open(path, "wb") as out:
        out.write(packet(field(13, 1) + field(60, field(1, 1) + thread)))
        for n in range(count):
            out.write(packet(field(8, n * 50_000) + begins[n % 20]))
            out.write(packet(field(8, n * 50_000 + 40_000) + end))


def timemory(path: Path, count: int) -> None:
    rule = "|------------------------|\n"
    with open(path, "w") as out:
        out.write(f"{rule}| LABEL | COUNT | DEPTH | METRIC | UNITS | SUM |"
                  f" % SELF |\n{rule}")
        out.writelines(f"| |0>>> function_{n} | 10 | 0 | wall_clock | msec |"
                       f" {n % 97 + 1}.0 | 100.0 |\n" for n in range(count))
        out.write(rule)


def pc_samples(path: Path, count: int) -> None:
    with open(path, "w") as out:
        out.write("Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,"
                  "Instruction_Comment\n")
        out.writelines(f"{10**15 + n},255,1,s_waitcnt vmcnt(0),"
                       f"/src/step.cpp:{n % 500 + 1}\n" for n in range(count))
