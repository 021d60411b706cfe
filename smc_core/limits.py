"""Every size limit, in one place. Work past a limit is refused before its memory is taken."""

from smc_core.errors import InputError

MAX_FILE_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 2 * MAX_FILE_BYTES
MAX_NODES = 20_000
MAX_EDGES = 1_000_000
MAX_NODE_SETS = 2_000_000  # for an exact network likelihood: a few seconds
MAX_NETWORK_WORK = 1e12  # in units of about a nanosecond
MAX_MATRIX_SIDE = 2_000
MAX_CELLS = MAX_MATRIX_SIDE**2
MAX_OBSERVATIONS = 100_000
MAX_PARTICLES = 10_000_000
MAX_RUN_BYTES = 2**30
MAX_EXACT_WORK = 2e11  # for an exact permanent: about two minutes on two cores
MAX_COLLAPSE_DIMENSION = 10**12
MAX_COLLAPSE_REPEATS = 1_000_000
MAX_COLLAPSE_DRAWS = 10**10
MAX_EIGENVALUES = 10_000_000
MAX_ENSEMBLE_VALUES = 5_000_000
MAX_RING_SITES = 10_000
MAX_FORGETTING_STATES = 10
MAX_CHAINS = 64
MAX_ITERATIONS = 2_000_000  # of one Markov chain
MAX_STAGES = 10_000
MAX_MOVES = 10**9
MAX_MATCHING_SIDE = 60
MAX_MODES = 12
MAX_TEMPERED_DIMENSION = 10_000
MAX_TEMPERING_WORK = 1e12  # in units of about a nanosecond
MAX_ELIMINATION_ENTRIES = 2**29


def require_at_most(amount: float, limit: float, what: str) -> None:
    """Refuse `amount` of `what` (a plural noun, such as "nodes") if it is past `limit`."""
    if amount > limit:
        raise InputError(f"{amount:,.0f} {what} is past the limit of {limit:,.0f}.")


def require_memory(n_bytes: float, what: str) -> None:
    """Refuse work that would hold more than one run's share of memory."""
    if n_bytes > MAX_RUN_BYTES:
        raise InputError(
            f"{what} would need {n_bytes / 2**20:,.0f} MB, "
            f"past the limit of {MAX_RUN_BYTES / 2**20:,.0f} MB for one run."
        )
