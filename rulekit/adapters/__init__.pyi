from . import open_spiel as open_spiel
from . import pettingzoo as pettingzoo
