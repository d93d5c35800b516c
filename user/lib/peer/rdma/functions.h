/* SPDX-License-Identifier: MIT */
/* The functions of libibverbs that we call, and their versions. The includer defines FUNCTION(). */
FUNCTION(_ibv_query_gid_ex, "1.11");
FUNCTION(ibv_alloc_pd, "1.1");
FUNCTION(ibv_close_device, "1.1");
FUNCTION(ibv_create_cq, "1.1");
FUNCTION(ibv_create_qp, "1.1");
FUNCTION(ibv_dealloc_pd, "1.1");
FUNCTION(ibv_dereg_mr, "1.1");
FUNCTION(ibv_destroy_cq, "1.1");
FUNCTION(ibv_destroy_qp, "1.1");
FUNCTION(ibv_free_device_list, "1.1");
FUNCTION(ibv_get_device_list, "1.1");
FUNCTION(ibv_modify_qp, "1.1");
FUNCTION(ibv_open_device, "1.1");
FUNCTION(ibv_query_device, "1.1");
FUNCTION(ibv_query_pkey, "1.1");
FUNCTION(ibv_query_port, "1.1");
FUNCTION(ibv_reg_dmabuf_mr, "1.12");
FUNCTION(ibv_reg_mr, "1.1");
FUNCTION(ibv_wc_status_str, "1.1");
