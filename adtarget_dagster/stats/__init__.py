"""The one set of statistics behind experiments, ad tests and budgets. Everything here works on whole arrays."""
