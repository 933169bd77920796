idf_component_register(SRCS main.c partitions.c radio.c sensor.c ../../node.c INCLUDE_DIRS . ../..)
