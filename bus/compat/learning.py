"""What is learned from errors and code: rules, antipatterns and insights; and exploring what is linked."""

from dataclasses import KW_ONLY
from typing import Annotated, Literal

from pydantic import Field

from mindbus.compat.code import SourceCode
from mindbus.compat.graph import Neighbor
from mindbus.core.fields import Count, Limit, Name, Text, about
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.code import Language, Learned, Module, Rule, RuleWarning
from mindbus.families.failures import Fix
from mindbus.families.ingest import FilePath
from mindbus.families.memories import Storing
from mindbus.families.records import Brief, Stored, Urgency

InsightType = Literal["trend", "gap", "transfer", "template"]
NodeType = Annotated[Name | None, about("Not needed: an id tells its kind.", rare=True)]


class Insight(Stored):
    """`evidence` names the memories that show it."""

    insight_type: str
    priority: str
    summary: str
    evidence: list[str]
    rating: int | None = None
    comment: str | None = None


class Reached(Brief):
    """`activation` is the product of the weights on the way from the best match."""

    kind: str
    project: str | None
    activation: float


class Exploration(Reply):
    fixes: list[Reached] = Field(default_factory=list)
    errors: list[Reached] = Field(default_factory=list)
    modules: list[Reached] = Field(default_factory=list)
    rules: list[Reached] = Field(default_factory=list)
    insights: list[Reached] = Field(default_factory=list)
    others: list[Reached] = Field(default_factory=list)


class Suggestions(Reply):
    fixes: list[Fix]
    modules: list[Module]
    rules: list[Rule]
    insights: list[Insight]


class RuleAdd(Storing, Request[Receipt]):
    """Write a rule that warns whoever writes code that matches a pattern."""

    pattern: Annotated[
        Text, Field(max_length=1000), about("A regular expression, without lookaround or backreferences.")
    ]
    message: Annotated[Text, about("What is wrong, and what to do instead.")]
    _: KW_ONLY
    severity: Annotated[Urgency, about("Higher ones come first.")] = "medium"
    language: Annotated[Language | None, about("Only code in this language.")] = None
    is_antipattern: Annotated[bool, about("It describes a fix that does not work.")] = False


class RuleList(Request[Listing[Rule]]):
    """List rules and antipatterns, written and learned."""

    _: KW_ONLY
    include_disabled: Annotated[bool, about("Also those that are turned off.")] = False
    limit: Annotated[Limit, about("At most this many.")] = 50


class RuleUpdate(Request[Receipt]):
    """Turn a rule off, or on again. Learning leaves your choice as it is."""

    rule_id: Annotated[Name, about("The rule's id.")]
    status: Annotated[Literal["active", "disabled"], about("Its new status.")]


class CheckCode(Request[Listing[RuleWarning]]):
    """Check code against the prevention rules and antipatterns."""

    source_code: SourceCode
    _: KW_ONLY
    file_path: Annotated[FilePath | None, about("The code's file, which tells its language.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 20


class Learn(Request[Learned]):
    """Draw rules, antipatterns and insights from the errors, fixes and modules so far. Each dream does this too."""


class ListInsights(AsOf, Request[Listing[Insight]]):
    """List insights with their evidence: trends, gaps without a fix, fixes that transfer, and repeated modules."""

    _: KW_ONLY
    type: Annotated[InsightType | None, about("Only this type.")] = None
    priority: Annotated[Urgency | None, about("Only this priority or higher.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 20
    offset: Annotated[Count, about("Skip this many.", rare=True)] = 0


class RateInsight(MayHoldSecrets, Request[Receipt]):
    """Say whether an insight is useful. One that is not is no longer listed."""

    insight_id: Annotated[Name, about("The insight's id.")]
    rating: Annotated[int, Field(ge=-1, le=1), about("1 if useful, -1 if not, 0 to take a rating back.")]
    _: KW_ONLY
    comment: Annotated[Text | None, about("Why.")] = None


class Suggest(Request[Suggestions]):
    """Get the fixes, reusable modules, rules and insights that bear on what you are doing."""

    context: Annotated[Text, about("The task, code or error at hand.")]


class Explore(Request[Exploration]):
    """Spread out along the links from some words or from a memory, to fixes, errors, modules and rules."""

    query: Annotated[Text | None, about("Words for the subject.")] = None
    _: KW_ONLY
    node_id: Annotated[Name | None, about("Id of a memory to start from instead.")] = None
    node_type: NodeType = None
    max_depth: Annotated[int, Field(ge=1, le=6), about("How many links to follow.")] = 3


class Connections(AsOf, Request[Listing[Neighbor]]):
    """Find the path of links between two things: errors, fixes, modules or any memories. Empty if there is none."""

    from_id: Annotated[Name, about("One thing's id.")]
    to_id: Annotated[Name, about("The other's.")]
    _: KW_ONLY
    from_type: NodeType = None
    to_type: NodeType = None


class ListNotifications(Request[Listing[Brief]]):
    """List the rules and insights that were learned in the last week."""


class LearningOperations:
    rule_add = Operation(RuleAdd, "write", tools="brain", unredacted="pattern")
    rule_list = Operation(RuleList, "read")
    rule_update = Operation(RuleUpdate, "write")
    check_code = Operation(CheckCode, "read", tools="brain")
    learn = Operation(Learn, "write")
    insights = Operation(ListInsights, "read", tools="brain")
    rate_insight = Operation(RateInsight, "write", tools="brain")
    suggest = Operation(Suggest, "read", tools="brain")
    explore = Operation(Explore, "read", tools="brain")
    connections = Operation(Connections, "read", tools="brain")
    notifications = Operation(ListNotifications, "read", tools="brain")
