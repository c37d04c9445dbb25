"""rocpd, the SQLite file that rocprofv3 writes by default."""

from pathlib import Path

from rooflinedb.readers.profilers import sqlite
from rooflinedb.readers.profilers.activity import amd_device, one_device
from rooflinedb.readers.rocprof.dispatches import report_of_dispatches
from rooflinedb.records import Report

_KERNELS = 'SELECT name, start, "end", {device} FROM kernels'
_COPIES = """
    SELECT name, start, "end",
        CASE dst_agent_type WHEN 'GPU' THEN dst_agent_abs_index
        ELSE src_agent_abs_index END
    FROM memory_copies
"""
_AGENTS = """
    SELECT CAST(product_name AS TEXT),
        CASE WHEN json_valid(extdata) THEN 0 + json_extract(extdata, '$.cu_count') END
    FROM rocpd_info_agent WHERE type = 'GPU'
"""


def read_rocpd(path: Path) -> Report:
    """From the views, which stay the same where the tables beneath them change."""
    with sqlite.opened(path) as export:
        has_agents = export.has("kernels", "agent_abs_index")
        events = export.events(
            _KERNELS.format(device="agent_abs_index" if has_agents else 0)
        )
        if events and export.has("memory_copies", "dst_agent_type"):
            events += export.events(_COPIES, is_copy=True)
        is_named = export.has("rocpd_info_agent", "product_name", "extdata")
        agents = export.rows(_AGENTS) if is_named else []
    device = one_device(amd_device(*agent) for agent in agents)
    return report_of_dispatches(path, events, device)
