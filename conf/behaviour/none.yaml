# Follow the policy, also where the problem brings a behaviour
{}
