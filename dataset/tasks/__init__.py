"""What tasks mean: scenarios, objects, language, splits and the judge."""
