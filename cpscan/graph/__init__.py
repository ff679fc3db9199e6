"""How entries relate: shadowing, duplicate definitions, resources and dependencies."""
