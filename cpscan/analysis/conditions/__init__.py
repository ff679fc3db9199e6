"""Which branches this launch takes, and which handlers recover."""
