extern "C" const char* dnnl_status2str(int status) {
    return status == 0 ? "success" : "failure";
}
