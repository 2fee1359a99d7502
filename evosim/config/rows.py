from evosim.inputs.rows import is_missing as is_missing
