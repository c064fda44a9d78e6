#include "tensorflow/core/kernels/deterministic/overlay/redirect.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <vector>

namespace tensorflow {
namespace deterministic {
namespace {

bool Matches(const char* name, const char* symbol) {
  const bool is_mangled = strncmp(symbol, "_Z", 2) == 0;
  return strncmp(name, symbol, strlen(symbol) + !is_mangled) == 0;
}

class Library {
 public:
  explicit Library(const dl_phdr_info& info)
      : path_(info.dlpi_name), base_(info.dlpi_addr) {
    for (int i = 0; i < info.dlpi_phnum; ++i) {
      const Elf64_Phdr& segment = info.dlpi_phdr[i];
      if (segment.p_type == PT_DYNAMIC) dynamic_ = base_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO) {
        read_only_end_ = PageOf(base_ + segment.p_vaddr + segment.p_memsz);
      }
    }
  }

  void Redirect(std::initializer_list<Redirection> redirections) const {
    Redirect(DT_RELA, DT_RELASZ, redirections);
    Redirect(DT_JMPREL, DT_PLTRELSZ, redirections);
  }

 private:
  static uintptr_t PageOf(uintptr_t address) {
    return address - address % getpagesize();
  }

  // glibc has already made those that are addresses absolute.
  template <typename T>
  T Entry(int64_t tag) const {
    auto* entry = reinterpret_cast<const Elf64_Dyn*>(dynamic_);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return reinterpret_cast<T>(entry->d_un.d_val);
  }

  void Redirect(int64_t table, int64_t bytes,
                std::initializer_list<Redirection> redirections) const {
    const auto* symbols = Entry<const Elf64_Sym*>(DT_SYMTAB);
    const auto* names = Entry<const char*>(DT_STRTAB);
    const auto* slot = Entry<const Elf64_Rela*>(table);
    const auto* end = slot + Entry<uint64_t>(bytes) / sizeof(Elf64_Rela);
    for (; slot != end; ++slot) {
      if (ELF64_R_SYM(slot->r_info) == STN_UNDEF) continue;
      const char* name = names + symbols[ELF64_R_SYM(slot->r_info)].st_name;
      for (const Redirection& one : redirections) {
        if (!Matches(name, one.symbol)) continue;
        void* stock = dlsym(dlopen(path_, RTLD_LAZY | RTLD_NOLOAD), name);
        if (stock == nullptr) continue;
        *one.stock = stock;
        Write(base_ + slot->r_offset, one.ours);
      }
    }
  }

  void Write(uintptr_t address, void* value) const {
    void* page = reinterpret_cast<void*>(PageOf(address));
    if (mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(reinterpret_cast<void**>(address), value,
                     __ATOMIC_RELEASE);
    if (address < read_only_end_) mprotect(page, getpagesize(), PROT_READ);
  }

  const char* path_;
  uintptr_t base_;
  uintptr_t dynamic_ = 0;
  uintptr_t read_only_end_ = 0;
};

int Collect(dl_phdr_info* info, size_t, void* libraries) {
  const char* file = strrchr(info->dlpi_name, '/');
  if (file != nullptr && strstr(file, "tensorflow") != nullptr) {
    static_cast<std::vector<Library>*>(libraries)->emplace_back(*info);
  }
  return 0;
}

}  // namespace

void Redirect(std::initializer_list<Redirection> redirections) {
  std::vector<Library> libraries;
  dl_iterate_phdr(Collect, &libraries);
  for (const Library& library : libraries) library.Redirect(redirections);
}

}  // namespace deterministic
}  // namespace tensorflow
