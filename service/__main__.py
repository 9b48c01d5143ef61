from occupancy.terminal import run_alone
from service.command import serve

if __name__ == "__main__":
    run_alone(serve)
