"""`GET /metrics`: the store's status in Prometheus's format. It names no agent and holds no text."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response

from mindbus.client.transport import Transport
from mindbus.families.status import StatusOperations, StoreStatus

OF_PROJECTIONS = {
    "lag": ("lag_events", "Events that a projection has yet to apply."),
    "backlog": ("backlog_memories", "Memories waiting to be embedded."),
    "set_aside_count": ("set_aside", "Events or memories that a projection could not apply."),
}


@dataclass
class _StatusCollector(Collector):
    status: StoreStatus

    def collect(self) -> Iterator[GaugeMetricFamily]:
        status = self.status
        for name, meaning, value in [
            ("healthy", "1 while running, 0 while degraded.", status.state == "running"),
            ("warnings", "Warnings that `mindbus status` shows.", len(status.warnings)),
            ("jobs", "Dreams, replays and other jobs under way.", len(status.jobs)),
            ("log_events", "Events in the log.", status.log_length),
            ("redis_used_bytes", "Memory that Redis uses.", status.redis_bytes),
            ("redis_limit_bytes", "Redis's maxmemory, or else its host's memory.", status.redis_limit_bytes),
        ]:
            # What Redis could not say is left out, since a zero would read as a loss.
            if value is not None:
                yield GaugeMetricFamily(f"mindbus_{name}", meaning, value)
        for field, (name, meaning) in OF_PROJECTIONS.items():
            family = GaugeMetricFamily(f"mindbus_projection_{name}", meaning, labels=["projection"])
            for projection in status.projections:
                family.add_metric([projection.name], getattr(projection, field))
            yield family


async def metrics(request: Request) -> Response:
    transport: Transport = request.scope["transport"]
    status = StoreStatus.model_validate_json(await transport.call_async(StatusOperations.status.outline, {}))
    return Response(generate_latest(_StatusCollector(status)), media_type=CONTENT_TYPE_LATEST)
