# Workers draw on an NVIDIA GPU. It needs NVIDIA's container toolkit. In .env:
#   COMPOSE_FILE=compose.yaml:compose.nvidia.yaml
services:
  worker:
    environment:
      # By name, so that a worker without OpenGL stops and says why, instead of drawing on the CPU.
      SCOUT_RENDERER: gl
      NVIDIA_DRIVER_CAPABILITIES: graphics,utility
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              # Without `graphics` the container gets no EGL driver.
              capabilities: [gpu, graphics, utility]
