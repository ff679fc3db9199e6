"""Maven and Gradle: their reports, their projects, and where they keep jars."""
