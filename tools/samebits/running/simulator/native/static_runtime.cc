#include "static_runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <set>
#include <vector>

#include "machine.h"

namespace simulator {
namespace {

struct __attribute__((packed)) Jump {
  u8 load_rax[2] = {0x48, 0xb8};
  void* target;
  u8 jump_to_rax[2] = {0xff, 0xe0};
};

template <typename T>
std::vector<T> Read(std::ifstream& file, u64 offset, u64 bytes) {
  std::vector<T> items(bytes / sizeof(T));
  file.seekg(offset).read(reinterpret_cast<char*>(items.data()), bytes);
  if (!file) Fault("cannot read the symbols of a library of TensorFlow's");
  return items;
}

// Calls visit(name, address, size) for each, the ones not exported too.
template <typename Visit>
void ForEachFunction(const dl_phdr_info& library, const Visit& visit) {
  std::ifstream file(library.dlpi_name, std::ios::binary);
  const auto header = Read<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))[0];
  const auto sections = Read<Elf64_Shdr>(file, header.e_shoff,
                                         header.e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    const auto names = Read<char>(file, strings.sh_offset, strings.sh_size);
    for (const auto& symbol :
         Read<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
        visit(&names[symbol.st_name], library.dlpi_addr + symbol.st_value,
              symbol.st_size);
      }
    }
  }
}

void Redirect(u64 from, void* to) {
  Jump jump;
  jump.target = to;
  void* page = reinterpret_cast<void*>(from & -u64(getpagesize()));
  const u64 bytes = from % getpagesize() + sizeof(jump);
  if (mprotect(page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    Fault("this system does not let the CUDA runtime be redirected");
  }
  memcpy(reinterpret_cast<void*>(from), &jump, sizeof(jump));
  mprotect(page, bytes, PROT_READ | PROT_EXEC);
}

void RedirectRuntimeOf(const dl_phdr_info& library) {
  void* ours = dlopen("libcuda.so.1", RTLD_NOW);
  std::vector<void (*)()> registrars;
  ForEachFunction(library, [&](const char* name, u64 address, u64 size) {
    if (strstr(name, "__sti____cudaRegisterAll") != nullptr) {
      registrars.push_back(reinterpret_cast<void (*)()>(address));
    }
    if (strncmp(name + strspn(name, "_"), "cuda", 4) != 0) return;
    void* replacement = dlsym(ours, name);
    if (replacement != nullptr && size >= sizeof(Jump))
      Redirect(address, replacement);
  });
  for (const auto register_kernels : registrars) register_kernels();
}

int Collect(dl_phdr_info* loaded, size_t, void* libraries) {
  if (strstr(loaded->dlpi_name, "_pywrap_tensorflow_internal.so") ||
      strstr(loaded->dlpi_name, "/contrib/")) {
    static_cast<std::vector<dl_phdr_info>*>(libraries)->push_back(*loaded);
  }
  return 0;
}

}  // namespace

void RedirectStaticRuntimes() {
  if (!Setting("STATIC_RUNTIME")) return;
  static auto& mutex = *new std::mutex;
  static auto& done = *new std::set<u64>;
  const std::lock_guard lock(mutex);
  std::vector<dl_phdr_info> libraries;
  dl_iterate_phdr(Collect, &libraries);
  for (const dl_phdr_info& library : libraries) {
    if (done.insert(library.dlpi_addr).second) RedirectRuntimeOf(library);
  }
}

}  // namespace simulator
