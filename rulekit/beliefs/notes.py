"""A step that is known only from a player's notes, as kernels read it. It has no observation to compare."""

from rulekit.kernels.memory import Struct, Words


class Alias(Struct):
    """One word of an event, where several values are written alike, as two seats' ships of one name are."""

    event: int
    position: int
    count: int
    values: Words  # for each value below `count`, the one that stands for all of its name


class Place(Struct):
    """A var or a zone in an observation."""

    offset: int
    hidden_flag: int  # its address, or 0 if it is never hidden


class Sight(Struct):
    """Something that the seat saw: the value of a var, or some of the members of some sets."""

    places: Place
    place_count: int
    is_set: bool
    is_outside: bool  # the members are the pieces that lie in none of the places
    is_whole: bool  # the place holds nothing else
    heights: int  # the address of the first piece's height, if they were seen in order, from the top down
    size: int  # of the sets' type
    names: Words  # for each member, a number for its name
    kinds: Place  # where the first piece's kind is, if kinds can change. They are then the names
    wanted: Words  # the value, or a name for each member that was seen
    wanted_count: int
    balance: Words  # room for a count of each name, all 0 between uses


class Note(Struct):
    audible: Words  # for each event, 1 if the log lists all such that were heard, and 0 if it does not say
    aliases: Alias
    alias_count: int
    sights: Sight
    sight_count: int
    is_contrary: bool  # the events were any but those in the log
    is_excused: bool  # where the move is not legal, the nearest one that is will do
