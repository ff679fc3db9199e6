package charts;

/** Nothing uses this library any more. */
public class Bar {}
