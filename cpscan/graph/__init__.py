"""How entries relate: shadowing, duplicate definitions, references and dependencies."""
