name: tpca
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
