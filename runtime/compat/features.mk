# SPDX-License-Identifier: GPL-2.0-or-later
#
# Part of every module's Kbuild file. Vendors backport, so a kernel's version does not tell what it
# has. Each line defines a macro if a header holds a word.
tap-feature = $(shell grep -qsw '$(3)' $(srctree)/$(2) && echo -DTAP_HAS_$(1))

ccflags-y += $(call tap-feature,KRETPROBE_LIST,include/linux/kprobes.h,get_kretprobe)
ccflags-y += $(call tap-feature,KRETPROBE_UNWINDING,include/linux/kprobes.h,kretprobe_find_ret_addr)
ccflags-y += $(call tap-feature,RETHOOK_ADDRESS,include/linux/rethook.h,rethook_handler_t.*unsigned long)
ccflags-y += $(call tap-feature,PDE_DATA,include/linux/proc_fs.h,pde_data)
ccflags-y += $(call tap-feature,DENTRY_UNION,include/linux/dcache.h,d_u)
ccflags-y += $(call tap-feature,TASK_CPU,include/linux/sched.h,p->cpu)
ccflags-y += $(call tap-feature,PAGES_WITHOUT_VMAS,include/linux/mm.h,get_user_page_vma_remote)
ccflags-y += $(call tap-feature,NEON_BUFFER,arch/arm64/include/asm/neon.h,user_fpsimd_state)
ccflags-y += $(call tap-feature,BARE_TRACE_PUTS,include/linux/trace_printk.h,__trace_puts._THIS_IP_. str.;)
ccflags-y += $(call tap-feature,FPSTATE,arch/x86/include/asm/fpu/types.h,__fpstate)
ccflags-y += $(call tap-feature,FPU_AFTER_TASK,arch/x86/include/asm/processor.h,x86_task_fpu)
ccflags-y += $(call tap-feature,FP_TYPE,arch/arm64/include/asm/processor.h,fp_type)
ccflags-y += $(call tap-feature,FSNOTIFY_FLAGS,include/linux/fsnotify_backend.h,FSNOTIFY_GROUP_USER)
ccflags-y += $(call tap-feature,INODE_TIMES,include/linux/fs.h,inode_get_mtime)
ccflags-y += $(call tap-feature,INODE_CTIME,include/linux/fs.h,inode_get_ctime)

# Before Linux 5.18 the kernel was written in C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

# Every unit would repeat the compiler's name in the module.
ccflags-y += -fno-ident
