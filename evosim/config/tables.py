from evosim.inputs.tables import REMARKS as REMARKS
from evosim.inputs.tables import read_table as read_table
