// CMakeLists.txt runs this through the firmware's compiler, whose flags decide which line is left:
// the Rust target, and then any options for rustc. Code for an older core runs on a newer one.

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' || defined(__ARM_ARCH_6M__)
#  if __ARM_ARCH_ISA_THUMB == 1
target=thumbv6m-none-eabi
#  elif defined(__ARM_PCS_VFP) && __ARM_ARCH >= 8
target=thumbv8m.main-none-eabihf
#    ifdef __ARM_FEATURE_DSP
cpu=cortex-m33
#    endif
#  elif defined(__ARM_PCS_VFP)
target=thumbv7em-none-eabihf
#  elif defined(__ARM_FEATURE_DSP)
target=thumbv7em-none-eabi
#  else
target=thumbv7m-none-eabi
#  endif
#  if __ARM_ARCH_ISA_THUMB == 2 && !defined(__ARM_FEATURE_UNALIGNED)
features=+strict-align
#  endif
#elif defined(__riscv) && __riscv_xlen == 32
#  if defined(__riscv_float_abi_soft) && defined(__riscv_mul) && defined(__riscv_compressed) && \
      !defined(__riscv_abi_rve)
target=riscv32imc-unknown-none-elf
#  endif
#endif
