"""What gets deployed: Spring Boot archives, WARs, EARs, Tomcat bases and distributions."""
