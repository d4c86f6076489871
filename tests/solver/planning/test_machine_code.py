from wilkins_solver.planning.machine_code import machine_code


def test_a_function_with_nowhere_to_be_cached_is_still_compiled():
    names = {}
    exec("def add(a, b): return a + b", names)  # numba finds no folder for it
    add = machine_code(nogil=True)(names["add"])
    assert add(1, 2) == 3 and add.signatures
