"""Resolution, verification and reachability."""
