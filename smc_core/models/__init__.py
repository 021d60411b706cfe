"""One file or folder per problem, each beside its exact answer."""
