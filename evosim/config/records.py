from evosim.inputs.records import read_records as read_records
