"""The table of the models that need no data."""

from limitlaw.structures.models.barcodes import Barcode
from limitlaw.structures.models.edge_orders import EdgeOrder, IidDistances
from limitlaw.structures.models.graphs import Graph, Tournament
from limitlaw.structures.models.model import Model
from limitlaw.structures.models.points import Points
from limitlaw.structures.models.relations import Relations
from limitlaw.structures.models.rips import Rips

MODELS: tuple[type[Model], ...] = (
    EdgeOrder,
    IidDistances,
    Points,
    Barcode,
    Rips,
    Graph,
    Tournament,
    Relations,
)
