"""The same as `torchrl-lecture train`, from a checkout: python train.py algo=lstd env=cartpole"""

import sys

if not (3, 11) <= sys.version_info[:2] < (3, 14):
    sys.exit("torchrl_lecture needs Python 3.11, 3.12 or 3.13; this is " + sys.version.split()[0])

from torchrl_lecture.cli.main import console_script

if __name__ == "__main__":
    console_script(["train"] + sys.argv[1:])  # noqa: RUF005 (old Pythons must reach the message)
