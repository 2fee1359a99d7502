from evosim.inference.until import Until as Until
