MEMORY {
    FLASH : ORIGIN = 0x08000000, LENGTH = 512K
    /* Sectors 8 to 11, for the model of the `fleet` example. */
    MODEL : ORIGIN = 0x08080000, LENGTH = 512K
    RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}

model_start = ORIGIN(MODEL);
model_end = ORIGIN(MODEL) + LENGTH(MODEL);
