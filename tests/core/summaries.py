"""Summaries in a form that can be compared: names in place of row numbers."""

from cpscan.core.summariser import Summariser
from cpscan.core.summary import Summary


def summarised(classes, *, bodies=True):
    """As a scan has it: packed by a worker, then appended."""
    summariser = Summariser(bodies)
    for name, data in classes.items():
        summariser.add(name, data)
    summary = Summary()
    summary.append([memoryview(part) for part in summariser.summary.pack()])
    return summary


def stretch(first, row):
    return range(first[row], first[row + 1])


def sites_of(summary, method):
    """The position, type, use and signature of each."""
    references = [(site, summary.site_reference[site]) for site in summary.sites_of(method)]
    return [
        (
            summary.site_position[site],
            summary.type_name(summary.reference_type[reference]),
            summary.reference_use[reference],
            summary.reference_signature[reference],
        )
        for site, reference in references
    ]


def described(summary, row):
    """Everything that the summary says of one class."""
    name = summary.type_name
    return {
        "names": (name(summary.class_type[row]), name(summary.nest_host[row]), summary.class_package[row]),
        "header": (summary.class_flags[row], summary.class_major[row], summary.class_minor[row]),
        "supertypes": [name(summary.supertypes[x]) for x in stretch(summary.first_supertype, row)],
        "mentions": [name(summary.mentions[x]) for x in stretch(summary.first_mention, row)],
        "strings": [summary.strings[x] for x in stretch(summary.first_string, row)],
        "assignments": [
            (
                name(summary.assignment_source[x]),
                name(summary.assignment_target[x]),
                summary.assignment_method[x] - summary.first_member[row],
                summary.assignment_is_receiver[x],
            )
            for x in stretch(summary.first_assignment, row)
        ],
        "members": [
            (summary.member_class[x] - row, summary.member_signature[x], summary.member_flags[x], sites_of(summary, x))
            for x in summary.members_of(row)
        ],
    }
