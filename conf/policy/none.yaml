# Learn a policy, also where the problem brings one
{}
