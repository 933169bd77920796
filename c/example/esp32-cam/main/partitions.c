// The model and the camera's memory, read in place from flash. ESP-IDF flushes the cache whenever
// it erases or writes.

#include "board.h"
#include "esp_partition.h"

static bool erase_flash(void *partition, uint32_t offset, uint32_t len) {
    return esp_partition_erase_range(partition, offset, len) == ESP_OK;
}

static bool write_flash(void *partition, uint32_t offset, const uint8_t *bytes, uint32_t len) {
    return esp_partition_write(partition, offset, bytes, len) == ESP_OK;
}

// Returns the partition with this label, or NULL. It stays mapped until the next sleep.
static const esp_partition_t *map(const char *label, const void **bytes) {
    const esp_partition_t *const partition =
        esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, label);
    esp_partition_mmap_handle_t handle;
    if (partition == NULL || esp_partition_mmap(partition, 0, partition->size,
                                                ESP_PARTITION_MMAP_DATA, bytes, &handle) != ESP_OK) {
        return NULL;
    }
    return partition;
}

esp_err_t partitions_open(node_state *state) {
    const void *model_bytes, *memory_bytes;
    const esp_partition_t *const model = map("model", &model_bytes);
    const esp_partition_t *const memory = map("memory", &memory_bytes);
    if (model == NULL || memory == NULL) {
        return ESP_ERR_NOT_FOUND;
    }
    state->model = model_bytes;
    state->model_len = model->size;
    state->storage = (tpca_storage){.bytes = (uint8_t *)memory_bytes,
                                    .len = memory->size,
                                    .page_bytes = memory->erase_size,
                                    .erase = erase_flash,
                                    .write = write_flash,
                                    .context = (void *)memory};
    return ESP_OK;
}
