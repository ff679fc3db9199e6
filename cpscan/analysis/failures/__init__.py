"""What would make the JVM throw, found and worded. How sure each is, is for `judgement` to say."""
