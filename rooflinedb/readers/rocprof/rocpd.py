"""rocpd, the SQLite file that rocprofv3 writes by default."""

from dataclasses import replace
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
_IDS = "SELECT dispatch_id FROM kernels WHERE typeof(dispatch_id) = 'integer'"
_USED = " AND absolute_index IN (SELECT agent_abs_index FROM kernels)"
_SEVERAL_NODES = (
    "It covers several nodes, whose clocks differ, so it has no timeline. Kernel times "
    "and calls are their sum. For a timeline, give each node's file, with --ranks."
)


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
        tells_use = has_agents and export.has("rocpd_info_agent", "absolute_index")
        query = _AGENTS + _USED if tells_use else _AGENTS
        agents = export.rows(query) if is_named else []
        has_nodes = export.has("kernels", "nid")
        nodes = export.rows("SELECT DISTINCT nid FROM kernels") if has_nodes else []
        ids = export.column(_IDS) if export.has("kernels", "dispatch_id") else []
    device = one_device(amd_device(*agent) for agent in agents)
    if len(nodes) > 1:
        pooled = [event._replace(device=0) for event in events]
        report = report_of_dispatches(path, pooled, device, ids)
        return replace(report, timeline=None, notes=(_SEVERAL_NODES, *report.notes))
    return report_of_dispatches(path, events, device, ids)
