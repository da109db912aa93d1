"""Getting records into the database, from files and from the web."""
