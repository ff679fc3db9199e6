"""Other tools that inspect a classpath: how each is run, and how its report is read."""

from benchmarks.peers import jarhc, reachable
from benchmarks.peers.peer import Peer

LINKAGE_PEERS: dict[str, Peer] = {
    "jarhc": jarhc.JARHC,
    "missinglink": reachable.MISSINGLINK,
    "linkage-checker": reachable.LINKAGE_CHECKER,
}
