typedef struct {
  global uchar *dst;
  global const uchar *src;
} route;

/* Neither pointer is an argument. */
kernel void follow(global const route *stored) {
  stored->dst[get_global_id(0)] = stored->src[get_global_id(0)];
}
